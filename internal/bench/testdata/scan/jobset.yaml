# Model-labelled from the source. The type labelFile in scan_test.go explains the format.
repository: github.com/kubernetes-sigs/jobset
commit: 08dfbdfd682714a9ab929633eca8dc95315187e7
always:
  - JobSet LabelValue {.metadata.name}
  - JobSet LabelValue {.spec.replicatedJobs[*].name}
  - JobSet LabelValue {.spec.replicatedJobs[*].groupName}
  - JobSet Job {.metadata.name}-{.spec.replicatedJobs[*].name}-{ordinal .spec.replicatedJobs[*].replicas}
  - JobSet PersistentVolumeClaim {.spec.volumeClaimPolicies[*].templates[*].metadata.name}-{.metadata.name}
bySpec:
  - JobSet IndexedJob {.metadata.name}-{.spec.replicatedJobs[*].name}-{ordinal .spec.replicatedJobs[*].replicas}
  - JobSet Service;Hostname {.spec.network.subdomain or {.metadata.name}}
  - JobSet LabelValue {.metadata.name}-{.spec.coordinator.replicatedJob}-{.spec.coordinator.jobIndex}-{.spec.coordinator.podIndex}.{.spec.network.subdomain or {.metadata.name}}
otherwise:
  - JobSet VolumeName {.spec.volumeClaimPolicies[*].templates[*].metadata.name}
