# Settings and accepted findings: https://github.com/namesake/namesake/blob/main/docs/configuration.md
version: 1
