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

// checkVisible returns an error if admission would not see what the controller reads, for a field that the constraint depends on.
func (v *versionSolver) checkVisible(c limit.Constraint) error {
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
	for _, path := range c.Dependencies() {
		if stored := v.defaultOnlyInStorage(path); stored != nil {
			return v.uncheckedDefault(stored, c.Name)
		}
	}
	return nil
}

// checkStoredDefaults returns an error if the storage version fills in a value that this version would refuse.
func (v *versionSolver) checkStoredDefaults(n *name) error {
	for _, field := range n.plannedFields() {
		if stored := v.defaultOnlyInStorage(field.Path); stored != nil && !field.Admitted.Has(limit.TextOf(*stored.Default)) {
			return v.uncheckedDefault(stored, n.Name)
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

// defaultOnlyInStorage returns the field in the storage version, if that gives it a default where this version leaves it without a value.
// The server fills that default in whenever it reads an object from storage, which is after admission.
func (v *versionSolver) defaultOnlyInStorage(path schema.Path) *schema.Node {
	if v.CRD.Spec.Versions[v.Index].Storage {
		return nil
	}
	own, stored := v.Root.At(path), schema.Root(schema.OfVersion(v.storageVersion())).At(path)
	if own == nil || stored == nil || stored.Default == nil || !v.CRD.Spec.Versions[v.Index].Served {
		return nil
	}
	// The default also replaces a null that the storage version does not allow.
	if own.CanBeAbsent() || own.Nullable && !stored.Nullable {
		return stored
	}
	return nil
}

func (v *versionSolver) uncheckedDefault(stored *schema.Node, n *limit.Name) error {
	return &problem{
		ImpossibleName,
		fmt.Sprintf("%s cannot be checked in %s, because only the storage version %s gives %s a default", wording.Child(n), v.Name(), v.storageVersion().Name, stored.Path.Dotless()),
		fmt.Sprintf("A resource that is written through %s with no value there is checked as it is, and then read back with the default %s.\n"+
			"Give the field the same default in %[1]s, and make it nullable in both versions or in neither.",
			v.Name(), stored.Default.Raw),
	}
}
