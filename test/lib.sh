# shellcheck shell=bash
# Functions shared by the scripts that test and benchmark pg_runsort.

# The major version that Debian 12 packages.  Others come from conda-forge.
DEBIAN_MAJOR=15

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# PostgreSQL refuses to run as root.  "nobody" owns no cluster of the user's.
as_server_user() {
	if ((EUID == 0)); then
		setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"
	else
		"$@"
	fi
}

give_to_server_user() {
	((EUID != 0)) || chown -R nobody:nogroup "$@"
}

# Root's cache is outside its home, which the server's user cannot enter.
cache_dir() {
	local default=${XDG_CACHE_HOME:-$HOME/.cache}
	((EUID != 0)) || default=/var/cache
	realpath -m "${RUNSORT_CACHE:-$default/pg_runsort}"
}

# Prints NAME=VERSION for each installed package that matches an argument.
installed_packages() {
	{ dpkg-query -W -f '${db:Status-Status} ${Package}=${Version}\n' "$@" 2>/dev/null || true; } |
		sed -n 's/^installed //p'
}

# Installs those of the Debian packages that are missing.  An upgrade of a
# server would restart its clusters, so installed servers keep their version.
install_packages() {
	local package missing=() servers
	for package; do
		[[ $(installed_packages "$package") ]] || missing+=("$package")
	done
	((${#missing[@]})) || return 0

	echo "Installing ${missing[*]}" >&2
	mapfile -t servers < <(installed_packages postgresql-common 'postgresql-[0-9][0-9]')
	as_root apt-get update -qq >&2
	as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
		apt-get install -qq --no-install-recommends --no-remove \
		"${missing[@]}" "${servers[@]}" >&2
}

# Installs Debian's server without the cluster that it would create and start.
install_debian_server() (
	conf=/etc/postgresql-common/createcluster.d/pg_runsort.conf
	[[ ! $(installed_packages "postgresql-$DEBIAN_MAJOR") ]] || exit 0
	trap 'as_root rm -f "$conf"' EXIT
	as_root mkdir -p "${conf%/*}"
	echo 'create_main_cluster = false' | as_root tee "$conf" >/dev/null
	install_packages "postgresql-$DEBIAN_MAJOR"
)

# Sets PG_CONFIG to a server of the given major version, installed if missing.
provide_server() {
	local major=$1 prefix
	[[ $major =~ ^1[5-8]$ ]] || die "PG_MAJOR must be 15, 16, 17 or 18, not \"$major\""
	if ((major == DEBIAN_MAJOR)); then
		install_debian_server
		install_packages "postgresql-server-dev-$major" make gcc g++ pkg-config libhwy-dev
		prefix=/usr/lib/postgresql/$major
	else
		install_packages make
		prefix=$(cache_dir)/pg$major
		if [[ ! -x $prefix/bin/pg_config ]]; then
			command -v micromamba >/dev/null ||
				die "PostgreSQL $major comes from conda-forge: install micromamba, or set PG_CONFIG"
			echo "Installing PostgreSQL $major in $prefix" >&2
			micromamba create -qy -p "$prefix" -c conda-forge "postgresql=$major" \
				gcc_linux-64 gxx_linux-64 sysroot_linux-64=2.17 libhwy pkg-config >&2
		fi
	fi
	export PG_CONFIG=$prefix/bin/pg_config
}

# Prints the script of Debian's pgTAP, which serves every major version.
provide_pgtap() {
	install_debian_server
	install_packages "postgresql-$DEBIAN_MAJOR-pgtap"
	dpkg -L "postgresql-$DEBIAN_MAJOR-pgtap" | grep -E '/pgtap--[0-9.]+\.sql$'
}

# provide_locales NAME...: libc's UTF-8 locales, such as cs_CZ.  A server finds
# only those that were there when it started.
provide_locales() {
	local name
	for name; do
		! locale -a | grep -x "$name.utf8" >/dev/null || continue
		install_packages locales
		as_root localedef -i "$name" -f UTF-8 "$name.UTF-8"
	done
}

provide_locale() {
	provide_locales en_US
}

# What the suites need besides a server.  Debian's Perl test modules, too, serve
# every major version.
provide_test_tools() {
	provide_pgtap >/dev/null
	install_packages libipc-run-perl python3 git
}

# provide_venv DIR REQUIREMENTS...: a Python environment with those packages.
provide_venv() {
	local venv=$1
	shift
	! cat "$@" | cmp -s - "$venv/requirements.txt" || return 0
	install_packages python3-venv
	echo "Installing Python packages in $venv" >&2
	/usr/bin/python3 -m venv "$venv"
	"$venv/bin/pip" install -q --disable-pip-version-check -r <(cat "$@") >&2
	cat "$@" >"$venv/requirements.txt"
}

# Prints the system's mirror of the archive with this label.  Apt learns the
# labels when it updates.
debian_mirror() {
	# shellcheck disable=SC2016 # apt expands it
	local list=(apt-get indextargets --format '$(REPO_URI)' "Label: $1")
	[[ $("${list[@]}") ]] || as_root apt-get update -qq >&2
	"${list[@]}" | sed -n 1p | grep . || die "none of apt's sources is the archive \"$1\""
}

# Prints the folder of a major version's source, from Debian's source package.
provide_source() (
	declare -A labels=([15]=Debian-Security [18]=Debian) suites=([15]=bookworm-security [18]=sid)
	mkdir -p "$(cache_dir)/src" && cd "$_" || exit
	if ! compgen -G "postgresql-$1-*/" >/dev/null; then
		install_packages dpkg-dev debian-archive-keyring
		mirror=$(debian_mirror "${labels[$1]}") || exit
		# A private state leaves the system's package sources as they are.
		state=$PWD/apt-$1
		mkdir -p "$state/lists/partial"
		echo "deb-src $mirror ${suites[$1]} main" >"$state/sources.list"
		options=(-qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
			-o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state")
		{ apt-get "${options[@]}" update && apt-get "${options[@]}" source "postgresql-$1"; } >&2 || exit
	fi
	realpath "postgresql-$1"-*/
)

# Sets PG_CONFIG to PostgreSQL 18 with assertions, built if missing.
provide_assertion_server() {
	local prefix source build
	# Unless the prefix has "postgres" in it, Debian's source installs its
	# libraries in /usr/lib/postgresql, over those of any real 18.
	prefix=$(cache_dir)/postgresql-18-assert
	if [[ ! -x $prefix/bin/pg_config ]]; then
		install_packages make gcc g++ pkg-config libhwy-dev bison flex libicu-dev libreadline-dev zlib1g-dev
		source=$(provide_source 18)
		build=$(mktemp -d)
		echo "Building PostgreSQL 18 with assertions in $prefix" >&2
		(cd "$build" && "$source/configure" -q --prefix="$prefix" --enable-cassert --enable-debug CFLAGS=-O1 &&
			make -s -j "$(nproc)" world-bin && make -s install-world-bin) >&2
		rm -rf "$build"
	fi
	export PG_CONFIG=$prefix/bin/pg_config
}

# tally COMMAND...: runs it, and adds its tests to $passed and $failed.  A
# failure outside them counts as one.  Needs pipefail.
tally() {
	local log status summary ok=0 bad=0
	log=$(mktemp)
	echo "=== $*"
	env "$@" 2>&1 | tee "$log" | sed -uE 's/^[0-9]+ passed.*/--- &/'
	status=$?
	summary=$(tail -n 1 "$log")
	rm "$log"
	((status == 0)) && ok=1
	[[ $summary =~ ([0-9]+)\ passed ]] && ok=${BASH_REMATCH[1]}
	[[ $summary =~ ([0-9]+)\ failed ]] && bad=${BASH_REMATCH[1]}
	((passed += ok, failed += bad > 0 ? bad : status != 0))
}
