# shellcheck shell=bash
# DevStack sources this once for each phase, under errexit.

# Print the entries of plugin_dirs that are in force, one to a line.
function _heat_zonegroup_dirs {
    local dirs=$HEAT_ZONEGROUP_DEFAULT_DIRS
    if ini_has_option "$HEAT_CONF" DEFAULT plugin_dirs; then
        dirs=$(iniget "$HEAT_CONF" DEFAULT plugin_dirs)
    fi
    tr , '\n' <<< "$dirs" | sed 's/^ *//; s/ *$//; /^$/d'
}

function _heat_zonegroup_is_listed {
    grep -qxF "$HEAT_ZONEGROUP_PLUGIN_DIR" <<< "$(_heat_zonegroup_dirs)"
}

# Print the compute hosts of a zone, one to a line.
function _heat_zonegroup_hosts_in {
    local listing
    listing=$(openstack --os-cloud devstack-admin compute service list \
        --service nova-compute -f value -c Host -c Zone) || return
    awk -v zone="$1" '$2 == zone { print $1 }' <<< "$listing" | sort -V
}

function _heat_zonegroup_create_zone {
    local zone=$1
    local admin=(openstack --os-cloud devstack-admin)
    local hosts
    hosts=$(_heat_zonegroup_hosts_in "$zone")
    if [[ -n $hosts ]]; then
        return 0
    fi
    # Nova lets a host be in one zone only.
    hosts=$(_heat_zonegroup_hosts_in "$HEAT_ZONEGROUP_DEFAULT_ZONE")
    if [[ -z $hosts ]]; then
        die $LINENO "No compute host is left for the zone $zone. Shorten" \
            "HEAT_ZONEGROUP_TEST_ZONES, or set VIRT_DRIVER=fake and raise" \
            "NUMBER_FAKE_NOVA_COMPUTE."
    fi
    if ! "${admin[@]}" aggregate show "$zone" &> /dev/null; then
        "${admin[@]}" aggregate create --zone "$zone" "$zone"
    fi
    "${admin[@]}" aggregate add host "$zone" "${hosts%%$'\n'*}"
}

# Heat's plugin rewrites heat.conf, so it has to have its turn first.
# plugin_requires does not see to that.
function heat_zonegroup_check_order {
    if ! is_plugin_enabled heat; then
        die $LINENO "heat-zonegroup needs Heat's plugin. In local.conf, add" \
            "'enable_plugin heat' above 'enable_plugin heat-zonegroup'."
    fi
    local plugins=,$DEVSTACK_PLUGINS,
    if [[ ,${plugins#*,heat,} != *,heat-zonegroup,* ]]; then
        die $LINENO "heat-zonegroup has to follow Heat's plugin. In" \
            "local.conf, move 'enable_plugin heat' above" \
            "'enable_plugin heat-zonegroup'."
    fi
}

function heat_zonegroup_install {
    echo_summary "Installing heat-zonegroup"
    setup_develop "$HEAT_ZONEGROUP_DIR"
}

function heat_zonegroup_configure {
    if _heat_zonegroup_is_listed; then
        return 0
    fi
    echo_summary "Adding heat-zonegroup to Heat's plugin_dirs"
    local dirs
    dirs=$(_heat_zonegroup_dirs | paste -sd,)
    iniset "$HEAT_CONF" DEFAULT plugin_dirs \
        "${dirs:+$dirs,}$HEAT_ZONEGROUP_PLUGIN_DIR"
}

# A plugin_dirs in local.conf is applied after our post-config, and Heat's
# plugin has started the engine by the time of our next turn.
function heat_zonegroup_reconfigure {
    if ! _heat_zonegroup_is_listed; then
        heat_zonegroup_configure
        restart_service devstack@h-eng.service
    fi
}

# This waits for test-config: until then Nova has not discovered its hosts.
function heat_zonegroup_create_zones {
    local zone
    for zone in ${HEAT_ZONEGROUP_TEST_ZONES//,/ }; do
        _heat_zonegroup_create_zone "$zone"
    done
}

function heat_zonegroup_unconfigure {
    # Heat's own clean may have removed the file.
    if [[ ! -f ${HEAT_CONF:-} ]] || ! _heat_zonegroup_is_listed; then
        return 0
    fi
    local dirs
    dirs=$(_heat_zonegroup_dirs |
        { grep -vxF "$HEAT_ZONEGROUP_PLUGIN_DIR" || true; } | paste -sd,)
    if [[ $dirs == "$HEAT_ZONEGROUP_DEFAULT_DIRS" ]]; then
        inidelete "$HEAT_CONF" DEFAULT plugin_dirs
    else
        iniset "$HEAT_CONF" DEFAULT plugin_dirs "$dirs"
    fi
}

function heat_zonegroup_uninstall {
    # Unlike pip_install, pip_uninstall does not know of the global virtualenv.
    local venv=${PIP_VIRTUAL_ENV:-}
    if [[ -z $venv && ${GLOBAL_VENV:-} == True ]]; then
        venv=$DEVSTACK_VENV
    fi
    PIP_VIRTUAL_ENV=$venv pip_uninstall heat-zonegroup
}

# Run a step only on a node that has a heat-engine.
function _heat_zonegroup_on_engine {
    if is_service_enabled h-eng; then
        "$1"
    fi
}

case "$1 ${2:-}" in
    "stack pre-install") heat_zonegroup_check_order ;;
    "stack install") _heat_zonegroup_on_engine heat_zonegroup_install ;;
    "stack post-config") _heat_zonegroup_on_engine heat_zonegroup_configure ;;
    "stack extra") _heat_zonegroup_on_engine heat_zonegroup_reconfigure ;;
    "stack test-config") heat_zonegroup_create_zones ;;
    "clean "*)
        heat_zonegroup_unconfigure
        _heat_zonegroup_on_engine heat_zonegroup_uninstall
        ;;
esac
