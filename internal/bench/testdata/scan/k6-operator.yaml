# Model-labelled from the source. The type labelFile in scan_test.go explains the format.
repository: github.com/grafana/k6-operator
commit: e2c9571ac480ad7ca8ed019062ff67847d76724e
always:
  - TestRun LabelValue {.metadata.name}
  - TestRun Job;Hostname {.metadata.name}-{ordinal .spec.parallelism from=1}
  - TestRun Service {.metadata.name}-service-{ordinal .spec.parallelism from=1}
  - TestRun Job {.metadata.name}-starter
otherwise:
  - TestRun Job {.metadata.name}-initializer
  - TestRun Job {.metadata.name}-stopper
confirmed:
  - TestRun LabelValue {.metadata.name}-{ordinal .spec.parallelism from=1}
