# Shell functions that give the sandbox another package manager, with a repository in /srv/repo.
# In each, the package NAME holds /usr/share/NAME/version.

# pretend_family FAMILY: makes Brine take this machine for one of that os_family.
pretend_family() { echo "os_family: $1" >/etc/salt/grains; }

# rpm_build NAME VERSION: builds NAME-VERSION-1.noarch.rpm.
rpm_build() {
  mkdir -p /srv/repo /etc/rpm
  echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
  printf '%s\n' "Name: $1" "Version: $2" 'Release: 1' 'Summary: sample' 'License: MIT' 'BuildArch: noarch' 'AutoReqProv: no' \
    "Provides: virtual-$1" '%description' sample '%install' "mkdir -p %{buildroot}/usr/share/$1" \
    "echo $2 >%{buildroot}/usr/share/$1/version" '%files' "/usr/share/$1" >/tmp/sample.spec
  rpmbuild --quiet -bb --define '_rpmdir /srv/repo' --define '_topdir /tmp/rpmbuild' --define '__os_install_post %{nil}' /tmp/sample.spec >/dev/null
}

# dnf_local: indexes the rpm files, with a group "Samples" of demo-one and demo-two, as dnf's only repository.
dnf_local() {
  cat >/tmp/comps.xml <<'XML'
<?xml version="1.0"?><comps><group><id>samples</id><name>Samples</name><packagelist>
<packagereq type="mandatory">demo-one</packagereq><packagereq type="default">demo-two</packagereq>
</packagelist></group></comps>
XML
  createrepo_c --quiet --groupfile /tmp/comps.xml /srv/repo
  mkdir -p /etc/yum.repos.d /etc/dnf/vars
  echo 9 >/etc/dnf/vars/releasever
  printf '[local]\nname=local\nbaseurl=file:///srv/repo\ngpgcheck=0\n' >/etc/yum.repos.d/local.repo
  pretend_family RedHat
}

# zypper_local: indexes the rpm files as zypper's only repository.
zypper_local() {
  createrepo_c --quiet /srv/repo
  mkdir -p /etc/zypp/repos.d
  printf '[local]\nname=local\nenabled=1\nbaseurl=file:///srv/repo\ngpgcheck=0\n' >/etc/zypp/repos.d/local.repo
  pretend_family Suse
}

# rpm_advisory ID NAME VERSION: adds an advisory, which that package mends, to the index that dnf_local or zypper_local made.
rpm_advisory() {
  cat >/tmp/updateinfo.xml <<XML
<?xml version="1.0"?><updates><update from="packager" status="stable" type="security" version="1"><id>$1</id><title>A fix</title>
<issued date="2020-01-01 00:00:00"/><pkglist><collection><package name="$2" epoch="0" version="$3" release="1" arch="noarch">
<filename>$2-$3-1.noarch.rpm</filename></package></collection></pkglist></update></updates>
XML
  modifyrepo_c /tmp/updateinfo.xml /srv/repo/repodata
}

# pacman_build NAME VERSION: builds NAME-VERSION-1-any.pkg.tar.gz, and makes it the repository's version.
pacman_build() {
  local root file=/srv/repo/$1-$2-1-any.pkg.tar.gz
  root=$(mktemp -d) && mkdir -p /srv/repo "$root/usr/share/$1"
  echo "$2" >"$root/usr/share/$1/version"
  printf '%s\n' "pkgname = $1" "pkgver = $2-1" 'arch = any' 'size = 4' "provides = virtual-$1" >"$root/.PKGINFO"
  bsdtar -C "$root" -czf "$file" .PKGINFO usr
  repo-add --quiet /srv/repo/local-repo.db.tar.gz "$file"
}

# pacman_local: makes that repository pacman's only one.
pacman_local() {
  mkdir -p /var/lib/pacman /var/cache/pacman/pkg
  ln -sf /proc/self/mounts /etc/mtab
  printf '[options]\nSigLevel = Never\n[local-repo]\nServer = file:///srv/repo\n' >/etc/pacman.conf
  pretend_family Arch
}
