package admission

import (
	schemavalidation "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/kube-openapi/pkg/validation/validate"
)

// unforgiving checks the keywords of an update as those of a create, like a server without ratcheting.
type unforgiving struct {
	schemavalidation.SchemaValidator
}

func (u unforgiving) ValidateUpdate(next, _ any, _ ...schemavalidation.ValidationOption) *validate.Result {
	return u.Validate(next)
}
