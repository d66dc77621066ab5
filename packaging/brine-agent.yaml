# For nfpm. `pack` runs it in a folder that holds the package's files and scripts.
name: brine-agent
description: |
  salt-minion and salt-call, as one static program
  Brine is a configuration manager that takes Salt's commands, settings and
  state trees unchanged.
arch: ${ARCH}
version: ${VERSION}
release: ${RELEASE}
section: admin
maintainer: The Brine authors
homepage: https://github.com/brine-cm/brine
license: Apache-2.0
contents:
  - {src: root, dst: /, type: tree}
scripts: {preinstall: before_install, preremove: before_removal, postremove: after_removal}
rpm:
  scripts: {posttrans: after_install}
provides: [salt-minion]
overrides:
  deb:
    scripts: {postinstall: after_install}
    conflicts: [salt-minion]
    # salt-common has salt-call. It stays installed, since a Salt master on this machine needs it.
    replaces: [salt-minion, salt-common]
  rpm:
    replaces: [salt-minion]
