#!/bin/sh
# Usage: image.sh FOLDER VENV
#
# Builds a Debian machine in FOLDER: disk.img, vmlinuz and initrd.img. It has systemd, Postgres, and the
# packages of the Python 3.11 environment VENV under /opt/agent. It has no polkit, as a small server has none.
# Aerie is not in it, so the image outlasts a change to Aerie. MIRROR may name another source of packages.
set -eu
out=$1 packages=$2/lib/python3.11/site-packages here=$(dirname "$0")
test -d "$packages" || { echo "$2 is not an environment of Python 3.11, which is what the machine has" >&2; exit 1; }
mkdir -p "$out"

mmdebstrap --variant=apt --format=ext2 \
	--include=systemd,systemd-sysv,dbus-user-session,libpam-systemd,udev,linux-image-cloud-amd64,git,postgresql-15,python3,python3-venv,procps \
	--dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
	--essential-hook='mkdir -p "$1/etc/postgresql-common" && echo "create_main_cluster = false" >"$1/etc/postgresql-common/createcluster.conf"' \
	--dpkgopt=force-confold \
	--customize-hook='chroot "$1" python3 -m venv --without-pip /opt/agent' \
	--customize-hook="sync-in '$packages' /opt/agent/lib/python3.11/site-packages" \
	--customize-hook="upload '$here/console.service' /etc/systemd/system/console.service" \
	--customize-hook='chroot "$1" systemctl enable console.service' \
	--customize-hook='echo machine >"$1/etc/hostname" && echo "127.0.0.1 localhost machine" >"$1/etc/hosts" && : >"$1/etc/resolv.conf"' \
	--customize-hook="download /vmlinuz '$out/vmlinuz'" \
	--customize-hook="download /initrd.img '$out/initrd.img'" \
	bookworm "$out/part.ext2" ${MIRROR:+"$MIRROR"}

truncate -s 4G "$out/part.ext2"
resize2fs -f "$out/part.ext2"
mv "$out/part.ext2" "$out/disk.img"
