# shellcheck shell=bash
# Sourced by ./dev. Each need_ function uses the tool that the machine has, fetches it, or says what to install.

# Postgres drops root, so root's tools must live where an unprivileged user can reach them.
if [ "$(id -u)" = 0 ]; then default_cache=/var/cache; else default_cache=${XDG_CACHE_HOME:-$HOME/.cache}; fi
cache=${NIXIE_DEV_CACHE:-$default_cache/nixie}

have() { command -v "$1" >/dev/null; }
die() { echo "dev: $*" >&2; exit 1; }

# from_conda FOLDER ADVICE PACKAGE...: puts the packages on PATH, fetching them the first time.
from_conda() {
  local prefix=$cache/$1 advice=$2
  shift 2
  if [ ! -e "$prefix/.complete" ]; then
    have micromamba || die "$advice, or install micromamba and ./dev will fetch it"
    echo "dev: fetching $*" >&2
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge "$@" >&2
    touch "$prefix/.complete"
  fi
  PATH=$prefix/bin:$PATH
}

# from_apt ADVICE PACKAGE
from_apt() {
  if [ "$(id -u)" != 0 ] || ! have apt-get; then die "$1"; fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$2" >/dev/null
}

rust_is_ready() {
  have rustc && [ "$(rustc --version | cut -d. -f2)" -ge 95 ] &&
    [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ]
}

need_rust() {
  have cc || from_apt "install a C compiler (apt install build-essential, or xcode-select --install)" build-essential
  if ! rust_is_ready && ! have micromamba && have rustup; then
    rustup target add wasm32-unknown-unknown || true
  fi
  rust_is_ready || from_conda rust "install Rust 1.95 or later with the wasm32-unknown-unknown target" \
    rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
  # Linking with the bundled lld takes seconds where the system's linker takes a minute.
  local lld
  lld=$(rustc --print target-libdir)/../bin/gcc-ld
  if [ "$(uname)" = Linux ] && [ -d "$lld" ]; then
    export RUSTFLAGS="--cfg erase_components -Clinker=cc -Clink-arg=-fuse-ld=lld -Clink-arg=-B$lld"
  fi
}

need_postgres() {
  local debian
  for debian in /usr/lib/postgresql/*/bin; do
    [ ! -x "$debian/initdb" ] || PATH=$debian:$PATH
  done
  have initdb || from_conda postgres "install PostgreSQL 15 or later" postgresql=18
}

need_node() {
  { have npm && node -e 'process.exit(+(parseInt(process.versions.node) < 20))'; } ||
    from_conda node "install Node.js 20 or later with npm" nodejs=22
  [ end2end/node_modules -nt end2end/package-lock.json ] || npm --prefix end2end ci --silent
}

need_python() {
  venv=$cache/venv
  if cmp -s end2end/requirements.txt "$venv/installed.txt" && [ -x "$venv/bin/python" ]; then return; fi
  python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
    from_conda python "install Python 3.11 or later with its venv module" python=3.11
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile -r end2end/requirements.txt
  cp end2end/requirements.txt "$venv/installed.txt"
}

need_chromium() {
  if [ -n "${CHROMIUM:-}" ] || have chromium-headless-shell; then return; fi
  # The headless shell takes a quarter less time than the whole browser.
  if have chromium && [ "$(id -u)" != 0 ]; then return; fi
  from_apt "install Chromium, or set CHROMIUM to its path" chromium-headless-shell
}

# need PROGRAM [VERSION]: for a program whose conda-forge package has the same name.
need() { have "$1" || from_conda "$1" "install $1" "$1${2:+=$2}"; }

need_tofu() { have tofu || from_conda opentofu "install OpenTofu" opentofu=1.11; }

# conda-forge's Prometheus lacks promtool. Debian's is only unpacked, because installing it starts a server.
need_promtool() {
  local prefix=$cache/promtool
  PATH=$PATH:$prefix/usr/bin
  if have promtool; then return; fi
  have apt-get || die "install promtool, which comes with Prometheus"
  [ "$(id -u)" != 0 ] || apt-get update -qq
  rm -rf "$prefix"
  mkdir -p "$prefix"
  # Later releases give it a package of its own.
  (cd "$prefix" && { apt-get download -qq promtool 2>/dev/null || apt-get download -qq prometheus; })
  dpkg-deb --fsys-tarfile "$prefix"/*.deb | tar -x -C "$prefix" ./usr/bin/promtool
  rm "$prefix"/*.deb
}

# Neither conda-forge nor Debian has a Dockerfile linter.
need_dockerfile_utils() {
  local prefix=$cache/dockerfile-utils
  PATH=$PATH:$prefix/node_modules/.bin
  if have dockerfile-utils; then return; fi
  need_node
  npm install --silent --ignore-scripts --prefix "$prefix" dockerfile-utils@0.16.3
}

# The redrive script that the benchmark compares Nixie with.
need_replay_aws_dlq() {
  need_node
  rival=$cache/rival
  [ -d "$rival/node_modules/replay-aws-dlq" ] || npm install --silent --ignore-scripts --prefix "$rival" replay-aws-dlq@1.0.1
}

# Only unpacked, with the libraries that this machine lacks, because installing systemd takes a machine over.
need_systemd_analyze() {
  if have systemd-analyze; then return; fi
  local prefix=$cache/systemd package
  if [ ! -e "$prefix/.complete" ]; then
    have apt-get || die "install systemd-analyze, which comes with systemd"
    [ "$(id -u)" != 0 ] || apt-get update -qq
    rm -rf "$prefix"
    mkdir -p "$prefix"
    { echo systemd libsystemd-shared; apt-get install --simulate --no-install-recommends systemd | awk '/^Inst lib/ { print $2 }'; } |
      (cd "$prefix" && xargs apt-get download -qq)
    for package in "$prefix"/*.deb; do dpkg-deb --extract "$package" "$prefix"; done
    rm "$prefix"/*.deb
    touch "$prefix/.complete"
  fi
  # shellcheck disable=SC2317,SC2329 # It stands in for the program.
  systemd-analyze() {
    LD_LIBRARY_PATH=$(printf %s: "$cache"/systemd/{,usr/}lib/*-linux-*{,/systemd})/usr/lib \
      "$cache/systemd/usr/bin/systemd-analyze" "$@"
  }
}
