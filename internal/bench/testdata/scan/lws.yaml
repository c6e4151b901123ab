# Model-labelled from the source. The type labelFile in scan_test.go explains the format.
repository: github.com/kubernetes-sigs/lws
commit: 060ab4da17eea1f0865fcbd3236bb1075e2cea32
always:
  - LeaderWorkerSet StatefulSet;Hostname;LabelValue {.metadata.name}
  - LeaderWorkerSet VolumeName {.spec.leaderWorkerTemplate.volumeClaimTemplates[*].metadata.name}
  - DisaggregatedSet LabelValue {.metadata.name}
  - DisaggregatedSet LabelValue {.spec.roles[*].name}
  - DisaggregatedSet LabelValue {.metadata.name}-{ordinal .spec.slices}-{.spec.roles[*].name}
  - DisaggregatedSet LeaderWorkerSet.leaderworkerset.x-k8s.io {.metadata.name}-{ordinal .spec.slices}-{hash 8}-{.spec.roles[*].name}
  - DisaggregatedSet Service {.metadata.name}-{ordinal .spec.slices}-{hash 8}-{.spec.roles[*].name}-prv
bySpec:
  - LeaderWorkerSet Service {.metadata.name}
  - DisaggregatedSet DisaggregatedSetRoleScaler.disaggregatedset.x-k8s.io {.metadata.name}-{.spec.roles[*].name}
otherwise:
  - LeaderWorkerSet StatefulSet;Service {.metadata.name}-{ordinal .spec.replicas}
  - LeaderWorkerSet Subdomain {.metadata.name}-{param hash}-{param revision}
confirmed:
  - LeaderWorkerSet Subdomain {.metadata.name}-{hash 10}-1
