package diff

import (
	"fmt"
	"math"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// SubresourceChanged is the rule of /status and /scale.
var SubresourceChanged = finding.Rule{
	ID: "subresource-changed", Severity: finding.Error,
	Summary: "The status or scale subresource is added, removed or pointed elsewhere.",
	Doc: "Requests to a removed subresource get 404. With the status subresource, a create or update can no longer set the status. " +
		"With the scale subresource, the server refuses replicas below 0 or above 2147483647.\n\n" +
		"Keep a subresource that has been released. Before adding one, move controllers to /status, or bound the replicas.",
}

func subresourcesOf(v *version) apiextensionsv1.CustomResourceSubresources {
	if v.Subresources == nil {
		return apiextensionsv1.CustomResourceSubresources{}
	}
	return *v.Subresources
}

func (v *versions) compareSubresources() {
	old, next := subresourcesOf(v.OldEndpoint.Version), subresourcesOf(v.NewEndpoint.Version)
	add := func(verdict finding.Verdict, name, cause, what, why string) *change {
		return v.pair.add(SubresourceChanged, verdict, versionPath(v.index)+".subresources."+name, v.OldEndpoint.Version.Name, cause, what+" in version "+v.OldEndpoint.Version.Name, why)
	}
	const untouched = " Stored objects are forgiven."
	switch {
	case old.Status != nil && next.Status == nil:
		add(finding.Breaking, "status", "no status", "loses the status subresource", "Requests to /status get 404, so controllers cannot report."+untouched)
	case old.Status == nil && next.Status != nil:
		c := add(finding.Safe, "status", "status", "gains the status subresource", "No object could have a status before.")
		if v.Old.Member("status") != nil {
			v.proveOrQueueWitness(c, prove.Claim{Goal: encode.Has(nil, "status"), At: schema.Properties("status"), Effect: prove.Altered, SkipStatus: true},
				"Whatever writes the status must now use /status.")
		}
	}
	switch {
	case old.Scale != nil && next.Scale == nil:
		add(finding.Breaking, "scale", "no scale", "loses the scale subresource", "Requests to /scale get 404, so kubectl scale and autoscalers stop working."+untouched)
	case old.Scale != nil:
		for _, paths := range [][3]string{
			{"specReplicasPath", old.Scale.SpecReplicasPath, next.Scale.SpecReplicasPath},
			{"statusReplicasPath", old.Scale.StatusReplicasPath, next.Scale.StatusReplicasPath},
			{"labelSelectorPath", selectorPath(old.Scale), selectorPath(next.Scale)},
		} {
			if name, from, to := paths[0], paths[1], paths[2]; from != "" && from != to {
				add(finding.Breaking, "scale."+name, name+" "+to, fmt.Sprintf("no longer has %s as the %s of its scale subresource", from, name),
					"kubectl scale and autoscalers no longer reach the field that existing objects use."+untouched)
			}
		}
	case next.Scale != nil:
		c := add(finding.Safe, "scale", "scale", "gains the scale subresource", "The replicas of every old object are within its limits.")
		v.proveOrQueueReplicas(c, next.Scale)
	}
}

func selectorPath(scale *apiextensionsv1.CustomResourceSubresourceScale) string {
	if scale.LabelSelectorPath == nil {
		return ""
	}
	return *scale.LabelSelectorPath
}

// proveOrQueueReplicas holds old objects to the limits that come with the scale subresource. A count in the status
// is left alone: the controller writes it, and it is never out of range.
func (v *versions) proveOrQueueReplicas(c *change, scale *apiextensionsv1.CustomResourceSubresourceScale) {
	var path schema.Path
	for name := range strings.SplitSeq(strings.TrimPrefix(scale.SpecReplicasPath, "."), ".") {
		path = path.Field(name)
	}
	if v.Old.At(path) == nil || v.New.At(path) == nil {
		return
	}
	for _, limit := range []*canonical.Check{{Keyword: canonical.Type, Text: "integer"}, {Keyword: canonical.Minimum}, {Keyword: canonical.Maximum, Number: math.MaxInt32}} {
		if c.verdict == finding.Safe {
			v.proveOrQueueWitness(c, prove.Claim{Goal: encode.Fails(path, limit), At: path, Effect: prove.Refused}, "If no real object has such a count, accept this finding.")
		}
	}
}
