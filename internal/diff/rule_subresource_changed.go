package diff

import (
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

func (v *versionPair) compareSubresources() {
	old, next := subresourcesOf(v.OldEndpoint.Version), subresourcesOf(v.NewEndpoint.Version)
	v.compareStatus(old.Status != nil, next.Status != nil)
	v.compareScale(old.Scale, next.Scale)
}

// recordSubresource adds a change at a place below subresources.
func (v *versionPair) recordSubresource(source string, c change) {
	c.rule, c.source, c.version = SubresourceChanged, versionPath(v.index)+".subresources."+source, v.OldEndpoint.Version.Name
	c.note, c.what = c.what, phrase(c.what.Format+" in version %s", append(c.what.Args, c.version)...)
	v.pair.record(c)
}

func (v *versionPair) compareStatus(had, has bool) {
	switch {
	case had && !has:
		v.recordSubresource("status", change{
			cause: "no status", what: phrase("loses the status subresource"),
			judgement: breaking(finding.Forgiven, "Requests to /status get 404, so controllers cannot report."+untouched),
		})
	case has && !had:
		j := safeIn(finding.SectionAdded, "No object could have a status before.")
		if v.Old.Member("status") != nil {
			dropped := pruned(nil, "status")
			dropped.SkipStatus = true
			j = v.proveOrQueueWitness(dropped, "Whatever writes the status must now use /status.", j)
		}
		v.recordSubresource("status", change{cause: "status", what: phrase("gains the status subresource"), judgement: j})
	}
}

func (v *versionPair) compareScale(old, next *apiextensionsv1.CustomResourceSubresourceScale) {
	switch {
	case old != nil && next == nil:
		v.recordSubresource("scale", change{
			cause: "no scale", what: phrase("loses the scale subresource"),
			judgement: breaking(finding.Forgiven, "Requests to /scale get 404, so kubectl scale and autoscalers stop working."+untouched),
		})
	case old != nil:
		v.compareScalePath("specReplicasPath", old.SpecReplicasPath, next.SpecReplicasPath)
		v.compareScalePath("statusReplicasPath", old.StatusReplicasPath, next.StatusReplicasPath)
		v.compareScalePath("labelSelectorPath", selectorPath(old), selectorPath(next))
	case next != nil:
		v.recordSubresource("scale", change{cause: "scale", what: phrase("gains the scale subresource"), judgement: v.judgeReplicas(next)})
	}
}

func (v *versionPair) compareScalePath(name, from, to string) {
	if from == to {
		return
	}
	c := change{
		cause: name + " " + to, what: phrase("no longer has %s as the %s of its scale subresource", from, name),
		judgement: breaking(finding.Forgiven, "kubectl scale and autoscalers no longer reach the field that existing objects use."+untouched),
	}
	if from == "" {
		c.what, c.judgement = phrase("gains %s as the %s of its scale subresource", to, name), safeIn(finding.SectionAdded, "Autoscalers can now find its Pods.")
		if path := scalePath(to); v.Old.At(path) != nil && v.New.At(path) != nil {
			notText := prove.Claim{Goal: encode.Fails(path, &canonical.Check{Keyword: canonical.Type, Text: "string"}), At: path, Effect: prove.Refused}
			c.judgement = v.proveOrQueueWitness(notText, "Point it at a field that holds the selector as a string.", c.judgement)
		}
	}
	v.recordSubresource("scale."+name, c)
}

func selectorPath(scale *apiextensionsv1.CustomResourceSubresourceScale) string {
	if scale.LabelSelectorPath == nil {
		return ""
	}
	return *scale.LabelSelectorPath
}

func scalePath(dotted string) schema.Path {
	return schema.Properties(strings.Split(strings.TrimPrefix(dotted, "."), ".")...)
}

// judgeReplicas holds old objects to the limits that come with the scale subresource. A count in the status
// is left alone: the controller writes it, and it is never out of range.
func (v *versionPair) judgeReplicas(scale *apiextensionsv1.CustomResourceSubresourceScale) judgement {
	j := safeIn(finding.SectionAdded, "The replicas of every old object are within its limits.")
	path := scalePath(scale.SpecReplicasPath)
	if v.Old.At(path) == nil || v.New.At(path) == nil {
		return j
	}
	for _, limit := range []*canonical.Check{{Keyword: canonical.Type, Text: "integer"}, {Keyword: canonical.Minimum}, {Keyword: canonical.Maximum, Number: math.MaxInt32}} {
		if j.isSafe() {
			j = v.proveOrQueueWitness(prove.Claim{Goal: encode.Fails(path, limit), At: path, Effect: prove.Refused}, "If no real object has such a count, accept this finding.", j)
		}
	}
	return j
}
