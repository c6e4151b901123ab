package models

import (
	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
)

// This file models the conditions in a resource's status.

const apiMetaPackage = "k8s.io/apimachinery/pkg/api/meta"

func (models registry) addConditions() {
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		typ := in.Signature.Params().At(1).Type()
		m.Visit(m.Field(in.Args[1], typ, "Type"), func(t interp.Term) {
			if condition, ok := m.AsText(t).Constant(); ok {
				m.StoreStatus(interp.StatusKey{Condition: condition}, m.Field(in.Args[1], typ, "Status"))
			}
		})
		return interp.Only(m.Outside(gotypes.ResultType(in.Signature), interp.Unnamed).DependingOn(interp.OnProgress))
	}, apiMetaPackage+".SetStatusCondition")
	for _, state := range []string{"True", "False"} {
		models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
			condition, isConstant := interp.ConstString(in.Args[1])
			if list, ok := interp.Sole[*interp.Symbol](in.Args[0]); !isConstant || ok && !list.IsBelow("status") {
				return nil
			}
			return interp.Only(m.ConditionIs(condition, state))
		}, apiMetaPackage+".IsStatusCondition"+state)
	}
}
