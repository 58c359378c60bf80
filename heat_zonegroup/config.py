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
                help='Start the members of a step several at a time. If '
                     'false, they start one a second, as in Heat. Members '
                     'that do not change are left out either way.'),
    cfg.IntOpt('max_early_starts',
               min=0,
               sample_default='<executor_thread_pool_size / 4>',
               help='The most members, in all groups together, that an engine '
                    'process may have under way beyond the one that starts '
                    'each second. Template members take at most a quarter of '
                    'executor_thread_pool_size, whatever is set here.'),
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


def max_early_starts() -> int:
    limit = cfg.CONF.zoned_group.max_early_starts
    return int(cfg.CONF.executor_thread_pool_size // 4 if limit is None
               else limit)


def observe_on_update() -> bool:
    return bool(cfg.CONF.observe_on_update)
