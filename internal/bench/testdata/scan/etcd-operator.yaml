# Model-labelled from the source. The type labelFile in scan_test.go explains the format.
repository: github.com/etcd-io/etcd-operator
commit: 77c7f1085459a5407a5fdb571debbb2db9fb90fa
always:
  - EtcdCluster StatefulSet;Service;Hostname;LabelValue {.metadata.name}
  - EtcdCluster ConfigMap {.metadata.name}-state
bySpec:
  - EtcdCluster Secret;Subdomain {.metadata.name}-client-tls
  - EtcdCluster Secret;Subdomain {.metadata.name}-server-tls
  - EtcdCluster Secret;Subdomain {.metadata.name}-peer-tls
