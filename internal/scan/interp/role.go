package interp

import (
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/gotypes"
)

// A Role is what Kubernetes makes of a field.
type Role struct {
	// target is set for a string, or a list of them, that is a name whatever object holds it.
	target string
	// Names is set for an object's own name, whose target is only known from the object around it.
	Names, generates bool
	// meta is set for the ObjectMeta of an object.
	meta bool
	// content is set for the map that an unstructured object is made of.
	content bool
	// parts is set for a list of structs that have names, such as a Pod's volumes.
	parts bool
	Use   *MapUse
}

// A MapUse gives the targets of a map's keys and values.
type MapUse struct{ Key, Value string }

var (
	Labels      = &MapUse{"LabelKey", "LabelValue"}
	Annotations = &MapUse{Key: "AnnotationKey"}
	Data        = &MapUse{Key: "ConfigMapKey"}

	NameRole      = Role{Names: true}
	FinalizerRole = Role{target: "Finalizer"}
)

// Roles lists the sinks. A field that only refers to a name, such as a volume mount's, is none.
var Roles = map[string]Role{
	gotypes.MetaPackage + ".ObjectMeta.Name":               NameRole,
	gotypes.MetaPackage + ".ObjectMeta.GenerateName":       {Names: true, generates: true},
	gotypes.MetaPackage + ".ObjectMeta.Labels":             {Use: Labels},
	gotypes.MetaPackage + ".ObjectMeta.Annotations":        {Use: Annotations},
	gotypes.MetaPackage + ".ObjectMeta.Finalizers":         FinalizerRole,
	gotypes.MetaPackage + ".LabelSelector.MatchLabels":     {Use: Labels},
	gotypes.UnstructuredPackage + ".Unstructured.Object":   {content: true},
	gotypes.CorePackage + ".ServiceSpec.Selector":          {Use: Labels},
	gotypes.CorePackage + ".ConfigMap.Data":                {Use: Data},
	gotypes.CorePackage + ".ConfigMap.BinaryData":          {Use: Data},
	gotypes.CorePackage + ".Secret.Data":                   {Use: Data},
	gotypes.CorePackage + ".Secret.StringData":             {Use: Data},
	gotypes.CorePackage + ".Volume.Name":                   {target: "VolumeName"},
	gotypes.CorePackage + ".Container.Name":                {target: "ContainerName"},
	gotypes.CorePackage + ".EphemeralContainerCommon.Name": {target: "ContainerName"},
	gotypes.CorePackage + ".ContainerPort.Name":            {target: "PortName"},
	gotypes.CorePackage + ".ServicePort.Name":              {target: "ServicePortName"},
	gotypes.CorePackage + ".EnvVar.Name":                   {target: "EnvVarName"},
	gotypes.CorePackage + ".PodSpec.Hostname":              {target: "Hostname"},
	gotypes.CorePackage + ".PodSpec.Subdomain":             {target: "Hostname"},
	"k8s.io/api/apps/v1.StatefulSetSpec.ServiceName":       {target: "Hostname"},

	gotypes.CorePackage + ".PodSpec.Volumes":                  {parts: true},
	gotypes.CorePackage + ".PodSpec.Containers":               {parts: true},
	gotypes.CorePackage + ".PodSpec.InitContainers":           {parts: true},
	gotypes.CorePackage + ".ServiceSpec.Ports":                {parts: true},
	"k8s.io/api/apps/v1.StatefulSetSpec.VolumeClaimTemplates": {parts: true},
}

// roleOf returns the role of the field that an address leads to.
func (p *project) roleOf(address ssa.Value) Role {
	field, ok := address.(*ssa.FieldAddr)
	if !ok {
		return Role{}
	}
	r, ok := p.roles[field]
	if ok {
		return r
	}
	if owner := gotypes.Pointee(field.X.Type()); owner != nil {
		if st, ok := owner.Underlying().(*types.Struct); ok {
			pkg, typ := gotypes.NameOf(owner)
			name := st.Field(field.Field).Name()
			r = Roles[pkg+"."+typ+"."+name]
			r.meta = name == "ObjectMeta" && gotypes.IsObjectType(owner)
		}
	}
	p.roles[field] = r
	return r
}

// ApplyConfigurationOf returns the type that t configures, such as "Service", or "".
func ApplyConfigurationOf(t types.Type) string {
	if _, name := gotypes.NameOf(t); gotypes.Pointee(t) != nil {
		if kind, ok := strings.CutSuffix(name, "ApplyConfiguration"); ok {
			return kind
		}
	}
	return ""
}
