# Each hook takes whole directories, not the changed files, because CRDs are checked against each other.
# Their args suit a kubebuilder project. Give your own for any other.
- id: namesake-lint
  name: namesake lint
  description: Check that a cluster would accept and serve the CRDs together.
  language: golang
  entry: namesake lint
  args: [config/crd]
  files: \.(ya?ml|json)$
  pass_filenames: false

- id: namesake-diff
  name: namesake diff
  description: Check that the commit breaks no user of the CRDs.
  language: golang
  entry: namesake diff
  args: [--base=HEAD, config/crd]
  # pre-commit does not count deleted files, so with a filter it would skip the commit that only deletes a CRD.
  always_run: true
  pass_filenames: false

- id: namesake-validate
  name: namesake validate
  description: Check that a cluster would accept the sample resources.
  language: golang
  entry: namesake validate
  args: [--crds=config/crd, config/samples]
  files: \.(ya?ml|json)$
  pass_filenames: false

- id: namesake-test
  name: namesake test
  description: Run the test cases of the CRDs.
  language: golang
  entry: namesake test
  args: [--crds=config/crd, test/crd]
  files: \.(ya?ml|json)$
  pass_filenames: false

- id: namesake-scan
  name: namesake scan
  description: Check that the names which the controller derives are declared.
  language: golang
  entry: namesake scan
  args: [./...]
  files: \.go$
  pass_filenames: false

- id: namesake-patch
  name: namesake patch
  description: Bring the name constraints of CRDs from another generator up to date.
  language: golang
  entry: namesake patch --write
  args: [--from=./api/..., config/crd]
  files: \.(go|ya?ml|json)$
  pass_filenames: false
