package gocrd

import (
	"cmp"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-tools/pkg/crd"
)

// allowTextTypes lets the kinds use a slice or map type that is written as a string, such as net.IP. Earlier versions of
// controller-gen accept that. Ours calls each use an array and the type itself a string, and fails to merge the two.
func allowTextTypes(parser *crd.Parser, kinds []schema.GroupKind) {
	var ids []crd.TypeIdent
	for pkg, gv := range parser.GroupVersions {
		for _, kind := range kinds {
			if id := (crd.TypeIdent{Package: pkg, Name: kind.Kind}); kind.Group == gv.Group && parser.Types[id] != nil {
				ids = append(ids, id)
			}
		}
	}
	for _, id := range ids {
		parser.NeedSchemaFor(id)
	}
	textTypes := map[[2]string]bool{}
	for id, s := range parser.Schemata {
		textTypes[[2]string{id.Package.PkgPath, id.Name}] = s.Type == "string"
	}
	for id, s := range parser.Schemata {
		crd.EditSchema(&s, textUses{id.Package.PkgPath, textTypes})
		parser.Schemata[id] = s
	}
}

// textUses is the crd.SchemaVisitor that corrects the uses, in one package, of the types that are strings.
type textUses struct {
	pkg       string
	textTypes map[[2]string]bool
}

func (v textUses) Visit(s *apiextensionsv1.JSONSchemaProps) crd.SchemaVisitor {
	if s == nil || s.Ref == nil || s.Type != "array" && s.Type != "object" {
		return v
	}
	if name, pkg, err := crd.RefParts(*s.Ref); err == nil && v.textTypes[[2]string{cmp.Or(pkg, v.pkg), name}] {
		s.Type = "string"
	}
	return v
}
