// Package policy writes limits as ValidatingAdmissionPolicies, for the declarations with enforce=warn or enforce=policy.
//
// It takes the same typed limits that become a CRD's keywords and rules, and adds what is particular to a policy: an
// untyped object, no cost estimate but a limit at run time, no ratcheting, and a scale subresource that shows only the
// replicas. It does no I/O, and must not link the server's admission code.
package policy

// Annotation marks the policies and bindings that Namesake wrote. Its value is the name of the CRD.
// It is no label, because kustomize and Helm set those.
const Annotation = "namesake/crd"
