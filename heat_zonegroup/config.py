"""The operator's options."""

from oslo_config import cfg

GROUP = cfg.OptGroup('zoned_group',
                     title='Options for OS::Contrib::ZonedResourceGroup')

OPTIONS = [
    cfg.IntOpt('max_members',
               default=10000,
               min=1,
               help='The largest count or max_size that a group may have. '
                    'max_resources_per_stack applies as well.'),
    cfg.BoolOpt('fast_updates',
                default=True,
                help='Check the members that an update leaves unchanged '
                     'several at a time, not one a second. New and changed '
                     'members start one a second either way.'),
]

cfg.CONF.register_opts(OPTIONS, GROUP)


def list_opts() -> list[tuple[cfg.OptGroup, list[cfg.Opt]]]:
    return [(GROUP, OPTIONS)]


def size_limits() -> dict[str, int]:
    """Return each limit on a group's size, by the option that sets it."""
    limits = {'max_resources_per_stack': cfg.CONF.max_resources_per_stack,
              '[zoned_group] max_members': cfg.CONF.zoned_group.max_members}
    return {option: limit for option, limit in limits.items() if limit >= 0}


def fast_updates() -> bool:
    return bool(cfg.CONF.zoned_group.fast_updates)
