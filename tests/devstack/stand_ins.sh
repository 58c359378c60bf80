# shellcheck shell=bash
# Stand-ins for what DevStack gives a plugin. They keep their state in $DEST,
# and write each call that would change the machine to $DEST/calls.

function _record { echo "$*" >> "$DEST/calls"; }

function define_plugin { :; }
function plugin_requires { :; }
function echo_summary { :; }

function die {
    echo "${*:2}" >&2
    exit 1
}

function is_plugin_enabled { [[ ,$DEVSTACK_PLUGINS, == *,"$1",* ]]; }
function is_service_enabled { [[ ,$ENABLED_SERVICES, == *,"$1",* ]]; }

function setup_develop { _record setup_develop "$@"; }
function restart_service { _record restart_service "$@"; }
function pip_uninstall {
    _record pip_uninstall "$@" from "${PIP_VIRTUAL_ENV:-system}"
}

# These take FILE SECTION OPTION [VALUE], and know only the DEFAULT section.
function ini_has_option { [[ $2 == DEFAULT ]] && grep -q "^$3 =" "$1"; }
function iniget { [[ $2 == DEFAULT ]] && sed -n "s/^$3 = *//p" "$1"; }
function inidelete { [[ $2 == DEFAULT ]] && sed -i "/^$3 =/d" "$1"; }
function iniset { inidelete "$@" && sed -i "/^\[$2\]/a $3 = $4" "$1"; }

# $DEST/hosts has a line "HOST ZONE" for each compute, and $DEST/aggregates a
# file for each aggregate, which holds its zone.
function openstack {
    [[ "$1 $2" == "--os-cloud devstack-admin" ]] || return 2
    shift 2
    case "$*" in
        "compute service list --service nova-compute -f value -c Host -c Zone")
            cat "$DEST/hosts"
            ;;
        "aggregate show "*)
            cat "$DEST/aggregates/$3"
            ;;
        "aggregate create --zone "*)
            _record "$@"
            [[ ! -e $DEST/aggregates/$5 ]] && echo "$4" > "$DEST/aggregates/$5"
            ;;
        "aggregate add host "*)
            _record "$@"
            local zone
            zone=$(cat "$DEST/aggregates/$4") &&
                sed -i "s/^$5 .*/$5 $zone/" "$DEST/hosts"
            ;;
        *)
            return 2
            ;;
    esac
}
