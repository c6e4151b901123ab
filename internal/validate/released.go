package validate

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
)

// This file is frozen. The first release made each fingerprint from the finding's message, and users have stored those
// fingerprints, so the messages are rebuilt here for that alone.

const (
	releasedUnknownField         = "unknown field %q"
	releasedUnqualifiedFinalizer = "finalizer %q is not domain-qualified"
	releasedDuplicateFinalizer   = "finalizer %q is listed twice"
	releasedDuplicateKey         = "key %q is repeated"
	releasedTooLarge             = "it is %d bytes of JSON, more than the %d that etcd stores by default"
)

// withReleased gives a finding the fingerprint that it had with this path and message.
func (o *object) withReleased(f finding.Finding, path, message string) finding.Finding {
	switch {
	case f.Rule == "duplicate-key":
	case o.doc.Name == "":
		message = o.doc.Kind + ": " + message
	default:
		message = fmt.Sprintf("%s %q: %s", o.doc.Kind, strings.TrimPrefix(o.doc.Namespace+"/", "/")+o.doc.Name, message)
	}
	f.FormerFingerprints = []string{finding.Fingerprint(f.Rule, o.crdName(), o.doc.Namespace, o.doc.Name, path, message)}
	return f
}

var releasedFieldsInText = []*regexp.Regexp{
	regexp.MustCompile(`^"(?P<field>[^"]+)" (?P<reason>must .*)`),
	regexp.MustCompile(`^Checked value (?P<reason>must be of type .*) in (?P<field>\S+)$`),
}

func releasedRefusal(err *field.Error) (path, message string) {
	for _, form := range releasedFieldsInText {
		if err.Field == "<nil>" && form.MatchString(err.Detail) {
			return form.ReplaceAllString(err.Detail, ".$field"), form.ReplaceAllString(err.Detail, "$field: $reason")
		}
	}
	short := *err
	short.Detail = strings.TrimPrefix(err.Detail, err.Field+" in body ")
	if err.Field == "" || err.Field == "<nil>" {
		return "", kube.Describe(&short)
	}
	return "." + err.Field, err.Field + ": " + kube.Describe(&short)
}
