# Model-labelled from the source. The type labelFile in scan_test.go explains the format.
repository: github.com/valkey-io/valkey-operator
commit: c33988f58364d6850380cabd926871d5f39d6c45
always:
  - ValkeyCluster Service;ConfigMap valkey-{.metadata.name}
  - ValkeyCluster LabelValue {.metadata.name}
  - ValkeyCluster Secret internal-{.metadata.name}-acl
  - ValkeyCluster Secret internal-{.metadata.name}-system-passwords
  - ValkeyCluster ValkeyNode.valkey.io {.metadata.name}-{ordinal .spec.shards}-{ordinal .spec.replicas+1}
  - ValkeyNode LabelValue {.metadata.name}
bySpec:
  - ValkeyCluster PodDisruptionBudget valkey-{.metadata.name}
  - ValkeyNode StatefulSet;Hostname;Deployment;ConfigMap valkey-{.metadata.name}
  - ValkeyNode PersistentVolumeClaim valkey-{.metadata.name}-data
confirmed:
  - ValkeyCluster StatefulSet;Hostname;Deployment valkey-{.metadata.name}-{ordinal .spec.shards}-{ordinal .spec.replicas+1}
  - ValkeyCluster LabelValue {.metadata.name}-{ordinal .spec.shards}-{ordinal .spec.replicas+1}
