package helpergen

import (
	"go/token"
	"go/types"
	"strings"

	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/schema"
)

const metaPackage = "k8s.io/apimachinery/pkg/apis/meta/v1"

// writeFunction writes the function of a +namesake:helper.
func (f *file) writeFunction(h gomarkers.Helper) {
	name := h.Declaration.Func
	var p *problem
	switch {
	case !isFreeName(name):
		p = problemf("Choose another func.", "func %q cannot be the name of a Go function here", name)
	case f.scope[name]:
		p = problemf("Remove that declaration, or choose another func.", "package %s already declares %s", f.pkg.Name(), name)
	default:
		f.scope[name] = true
		p = f.writeMethod(&method{file: f, kind: h.Source, isFunction: true}, h.Declaration)
	}
	if p != nil {
		f.report(h.Declaration.Position, p)
	}
}

// isFreeName reports whether a name at the level of the package would leave Go's own names and the support code's alone.
func isFreeName(name string) bool {
	return token.IsIdentifier(name) && name != "_" && name != "init" && types.Universe.Lookup(name) == nil && !strings.HasPrefix(name, supportPrefix)
}

// sourceParameter returns the parameter for the object that the name is made from.
func (m *method) sourceParameter() string {
	if m.kind == nil {
		return m.receiver + " " + m.file.imports.use(metaPackage, "metav1") + ".Object"
	}
	return m.receiver + " *" + types.TypeString(m.kind.Type(), m.file.qualifier)
}

// metadataGetter resolves a path for a function that takes any metav1.Object.
func (m *method) metadataGetter(path schema.Path) (access, *problem) {
	text := types.Typ[types.String]
	switch path.String() {
	case ".metadata.name":
		return access{expr: m.receiver + ".GetName()", typ: text}, nil
	case ".metadata.namespace":
		return access{expr: m.receiver + ".GetNamespace()", typ: text}, nil
	case ".metadata.uid":
		return access{expr: "string(" + m.receiver + ".GetUID())", typ: text}, nil
	case ".metadata.generation":
		return access{expr: m.receiver + ".GetGeneration()", typ: types.Typ[types.Int64]}, nil
	}
	return access{}, problemf("Name the type with for=, as in for=corev1.Service, or pass the value as {param NAME}.",
		"without for=, a helper reads only the name, namespace, uid and generation, and not %s", path.Dotless())
}
