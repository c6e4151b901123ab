package solve

import (
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/wording"
	"github.com/namesake/namesake/internal/schema"
)

// checkReadable returns an error if admission would not see what the controller reads, for a field that the constraint depends on.
func (v *versionSolver) checkReadable(c limit.Constraint) error {
	for _, field := range c.Test.Reads().Fields() {
		if !field.IsInteger() && !condition.IsText(field.Props) && !c.Name.Enforce.InPolicy() {
			return invalid("Use enforce=policy, since a policy sees the text, or replace the format with a pattern.",
				"a CRD rule cannot read %s as text, because it has the format %s, and %s needs such a rule", field, field.Format, wording.Child(c.Name))
		}
	}
	// Such a test refuses an absent field, which is safe whatever default the field would have got. Only its conditions count.
	if m, ok := c.Test.(limit.Match); ok && m.OnlyEmptyFails() {
		c.Test = limit.AnyMatch{}
	}
	paths := c.Reads()
	for _, side := range c.Sides() {
		if side.Name.Condition != nil {
			paths = append(paths, side.Name.Condition.Fields()...)
		}
	}
	for _, path := range paths {
		for end := range path {
			if stored := v.defaultOnlyInStorage(path[:end+1]); stored != nil {
				return v.uncheckedDefault(stored, c.Name)
			}
		}
	}
	return nil
}

func (v *versionSolver) storageVersion() *apiextensionsv1.CustomResourceDefinitionVersion {
	versions := v.CRD.Spec.Versions
	i := slices.IndexFunc(versions, func(version apiextensionsv1.CustomResourceDefinitionVersion) bool { return version.Storage })
	if i < 0 {
		i = v.Index
	}
	return &versions[i]
}

// defaultOnlyInStorage returns the field in the storage version, if that gives it a default and this version does not.
// The server fills that default in whenever it reads an object from storage, which is after admission.
func (v *versionSolver) defaultOnlyInStorage(path schema.Path) *schema.Node {
	own, stored := v.Root.At(path), schema.Root(schema.OfVersion(v.storageVersion())).At(path)
	if own == nil || stored == nil || !own.CanBeAbsent() || stored.Default == nil || !v.CRD.Spec.Versions[v.Index].Served {
		return nil
	}
	return stored
}

func (v *versionSolver) uncheckedDefault(stored *schema.Node, n *limit.Name) error {
	return &problem{
		ImpossibleName,
		fmt.Sprintf("%s cannot be checked in %s, because only the storage version %s gives %s a default", wording.Child(n), v.Name(), v.storageVersion().Name, stored.Path.Dotless()),
		fmt.Sprintf("A resource that is written through %s without the field is checked without it, and then read back with the default %s.\nGive the field the same default in %[1]s.",
			v.Name(), stored.Default.Raw),
	}
}
