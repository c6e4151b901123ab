// Package policy writes limits as ValidatingAdmissionPolicies, for the declarations with enforce=warn or enforce=policy.
//
// It takes the same typed limits that become a CRD's keywords and rules, and package emit writes them as CEL. This package
// knows what is particular to a policy: which writes it sees, that the server forgives no stored object by itself, and
// that there is no cost estimate, only a limit at run time. It does no I/O, and must not link the server's admission code.
package policy

// Annotation marks the policies and bindings that Namesake wrote. Its value is the name of the CRD.
// It is no label, because kustomize and Helm set those.
const Annotation = "namesake/crd"
