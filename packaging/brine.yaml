# For nfpm. `pack` runs it in a folder that holds the package's files and scripts.
name: brine
description: |
  salt-master and the other commands of Salt, as one static program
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
provides: [salt-master, salt-api, salt-cloud, salt-ssh]
suggests: [git]
overrides:
  deb:
    scripts: {postinstall: after_install}
    depends: ["brine-agent (= ${VERSION}-${RELEASE})"]
    conflicts: [salt-master, salt-api, salt-cloud, salt-ssh]
    replaces: [salt-master, salt-api, salt-cloud, salt-ssh, salt-common]
  rpm:
    depends: ["brine-agent = ${VERSION}-${RELEASE}"]
    replaces: [salt-master, salt-api, salt-cloud, salt-ssh]
