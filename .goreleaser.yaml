# internal/setup/install.sh relies on the names of the archives and of checksums.txt.
version: 2
project_name: namesake

builds:
  - &program
    id: namesake
    binary: namesake
    main: ./cmd/namesake
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X {{ .ModulePath }}/internal/version.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *program
    id: namesake-gen
    binary: namesake-gen
    main: ./cmd/namesake-gen

archives:
  - name_template: "namesake_v{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, "docs/**/*"]

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: internal/setup/install.sh

release:
  prerelease: auto
  extra_files:
    - glob: internal/setup/install.sh
