package derive

import (
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// A role is what Kubernetes makes of a field.
type role struct {
	// target is set for a string, or a list of them, that is a name whatever object holds it.
	target string
	// names is set for an object's own name, whose target is only known from the object around it.
	names, generates bool
	// meta is set for the ObjectMeta of an object.
	meta bool
	// content is set for the map that an unstructured object is made of.
	content bool
	use     *mapUse
}

// A mapUse gives the targets of a map's keys and values.
type mapUse struct{ key, value string }

var (
	labels      = &mapUse{"LabelKey", "LabelValue"}
	annotations = &mapUse{key: "AnnotationKey"}
	data        = &mapUse{key: "ConfigMapKey"}

	nameRole      = role{names: true}
	finalizerRole = role{target: "Finalizer"}
)

// roles lists the sinks. A field that only refers to a name, such as a volume mount's, is none.
var roles = map[string]role{
	metaPackage + ".ObjectMeta.Name":                 nameRole,
	metaPackage + ".ObjectMeta.GenerateName":         {names: true, generates: true},
	metaPackage + ".ObjectMeta.Labels":               {use: labels},
	metaPackage + ".ObjectMeta.Annotations":          {use: annotations},
	metaPackage + ".ObjectMeta.Finalizers":           finalizerRole,
	metaPackage + ".LabelSelector.MatchLabels":       {use: labels},
	unstructuredPackage + ".Unstructured.Object":     {content: true},
	corePackage + ".ServiceSpec.Selector":            {use: labels},
	corePackage + ".ConfigMap.Data":                  {use: data},
	corePackage + ".ConfigMap.BinaryData":            {use: data},
	corePackage + ".Secret.Data":                     {use: data},
	corePackage + ".Secret.StringData":               {use: data},
	corePackage + ".Volume.Name":                     {target: "VolumeName"},
	corePackage + ".Container.Name":                  {target: "ContainerName"},
	corePackage + ".EphemeralContainerCommon.Name":   {target: "ContainerName"},
	corePackage + ".ContainerPort.Name":              {target: "PortName"},
	corePackage + ".ServicePort.Name":                {target: "ServicePortName"},
	corePackage + ".EnvVar.Name":                     {target: "EnvVarName"},
	corePackage + ".PodSpec.Hostname":                {target: "Hostname"},
	corePackage + ".PodSpec.Subdomain":               {target: "Hostname"},
	"k8s.io/api/apps/v1.StatefulSetSpec.ServiceName": {target: "Hostname"},
}

// roleOf returns the role of the field that an address leads to.
func (p *project) roleOf(address ssa.Value) role {
	field, ok := address.(*ssa.FieldAddr)
	if !ok {
		return role{}
	}
	r, ok := p.roles[field]
	if ok {
		return r
	}
	if owner := pointee(field.X.Type()); owner != nil {
		if st, ok := owner.Underlying().(*types.Struct); ok {
			pkg, typ := nameOf(owner)
			name := st.Field(field.Field).Name()
			r = roles[pkg+"."+typ+"."+name]
			r.meta = name == "ObjectMeta" && isObjectType(owner)
		}
	}
	p.roles[field] = r
	return r
}
