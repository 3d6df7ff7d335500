# The machine runs this at each boot. The first boot installs the programs and makes the accounts.
set -e
if ! test -e /usr/local/bin/aerie; then
	install /mnt/aerie /mnt/hermes /usr/local/bin/
	useradd --create-home --shell /bin/bash owner
	useradd --system --create-home --home-dir /var/lib/aerie aerie
	# On an emulated processor, a login or the start of a Python program can outlast the usual limits.
	sed -i 's/^LOGIN_TIMEOUT.*/LOGIN_TIMEOUT 600/' /etc/login.defs
	echo DefaultTimeoutStartSec=600 >>/etc/systemd/user.conf
fi
export PS1='ready> ' TERM=dumb
exec setsid --wait --ctty sh -i <>/dev/ttyS1 >&0 2>&0
