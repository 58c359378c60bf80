"""Mend the faults in Heat that would destroy or stop a group.

They can strike any resource in or around a group, so each fix wraps one
function for the whole engine.
"""

import ast
from collections.abc import Callable
import contextlib
import functools
import sys
import threading
from typing import Any

from heat.common import exception
from heat.engine import check_resource, resource, stack
from heat.engine.hot import functions
from heat.engine.resources import stack_resource
from heat.objects import resource as db
from oslo_log import log as logging

from . import blank_zones, reconnection, records, volume_guard

LOG = logging.getLogger(__name__)

_Function = Callable[..., Any]

# The marks are on Heat's objects, where a second copy of the plugin sees them.
_MENDED = '_zoned_group_mended'
_HOLDER_BEGAN = '_zoned_group_holder_began'
_IS_STALE = '_zoned_group_is_stale'

# If either has changed, someone else has acted on the resource.
_OUTCOME_FIELDS = ('current_template_id', 'physical_resource_id')


def apply() -> None:
    """Mend each fault that this engine has, unless that is done already."""
    # Only heat-engine is set up to import it, yet others load plugins too.
    service = sys.modules.get('heat.engine.service')
    if service is None:
        return
    wrap(resource.Resource, '_store_with_lock', _refusing_stale_retries,
         'an overtaking update could delete a resource')
    wrap(check_resource.CheckResource, '_stale_resource_needs_retry',
         _unless_done_meanwhile,
         'a resource could be updated again after its stack had completed')
    wrap(stack_resource.StackResource, 'handle_preempt', _only_if_older,
         'an overtaking update could cancel itself')
    wrap(resource.Resource, 'update_convergence',
         reconnection.reconnecting_what_is_kept,
         'a server whose replacement was given up would stay without ports')
    wrap(resource.Resource, 'update_template_diff_properties',
         blank_zones.taking_blank_for_unset,
         'a blank zone would replace a server or a volume that had none')
    wrap(resource.Resource, '_needs_update', volume_guard.sparing_volumes,
         'a zone from an attribute could cost a member its volume')
    wrap(stack.Stack, 'store', _following_a_failure,
         'an update could be dropped as the one before it failed')

    # The class came with native threads, in Heat 25.
    thread_group = getattr(service, 'ThreadGroup', None)
    if thread_group is None:
        return
    if _keeps_finished_threads(thread_group()):
        wrap(thread_group, 'add_thread', _forgetting_finished_threads,
             'a stack would stop at its 1000th thread')
    wrap(functions.Yaql, '_parse', _in_turns,
         'threads would garble each other\'s yaql expressions')
    if (3, 11, 5) <= sys.version_info[:3] <= (3, 11, 7):
        wrap(ast, 'parse', _in_turns,
             'this Python fails when two threads parse at once')


def wrap(owner: Any, name: str, mend: Callable[[_Function], _Function],
         fault: str) -> None:
    original = getattr(owner, name)
    if hasattr(original, _MENDED):
        return
    mended = functools.wraps(original)(mend(original))
    setattr(mended, _MENDED, True)
    setattr(owner, name, mended)
    LOG.info('Mended %s.%s: %s', owner.__name__, name, fault)


def _refusing_stale_retries(store_with_lock: _Function) -> _Function:
    """Keep the loser of a resource's lock from undoing the winner's work.

    Heat retries with a fresh atomic key but all else as it first loaded it.
    That writes the old template's ID back, and the clean-up then deletes the
    resource as one that the new template lacks. Refusing leaves no work
    undone: the winner passes the resource on to the latest traversal.
    """

    def store(self: Any, rs: dict[str, Any], lock: Any) -> None:
        acquiring = lock == self.LOCK_ACQUIRE
        if acquiring and hasattr(self, _HOLDER_BEGAN) and _is_stale(self, rs):
            setattr(self, _IS_STALE, True)
            raise exception.UpdateInProgress(self.name)
        try:
            store_with_lock(self, rs, lock)
        except exception.UpdateInProgress:
            if acquiring and not hasattr(self, _HOLDER_BEGAN):
                with contextlib.suppress(exception.NotFound):
                    setattr(self, _HOLDER_BEGAN, _row(self).updated_at)
            raise

    return store


def _is_stale(loser: resource.Resource, values: dict[str, Any]) -> bool:
    # A change after this read moves the atomic key, and so fails the write.
    record = _row(loser)
    # A rollback returns to the same template, so the time must tell.
    return record.updated_at != getattr(loser, _HOLDER_BEGAN) or any(
        values[field] != record[field]
        for field in _OUTCOME_FIELDS if field in values)


def _row(loser: resource.Resource) -> db.Resource:
    return db.Resource.get_obj(
        loser.context, loser.id, refresh=True,
        fields=(*_OUTCOME_FIELDS, 'created_at', 'updated_at'))


def _unless_done_meanwhile(needs_retry: _Function) -> _Function:
    """Keep Heat from checking again what another check has seen to.

    It goes by the template's ID, which a rollback leaves as it was.
    """

    def retry(self: Any, cnxt: Any, rsrc: Any, prev_template_id: int) -> bool:
        # Heat fails the resource here if the winner's engine has died.
        return bool(needs_retry(self, cnxt, rsrc, prev_template_id) and (
            rsrc.status == rsrc.FAILED or not hasattr(rsrc, _IS_STALE)))

    return retry


def _only_if_older(handle_preempt: _Function) -> _Function:
    """Cancel a nested stack only if an earlier operation is updating it.

    After an overtaking update Heat checks a resource twice. The loser of the
    lock gives up seconds later, and takes the winner for the old update.
    """

    def preempt(self: Any) -> None:
        holder = _row(self)
        began = holder.updated_at or holder.created_at
        asked = self.stack.updated_time
        if asked and began.replace(tzinfo=None) < asked.replace(tzinfo=None):
            handle_preempt(self)

    return preempt


def _following_a_failure(store: _Function) -> _Function:
    """Begin an operation although the one before has failed since it was read.

    A failure or a cancel changes the traversal, so Heat takes it for a rival
    and drops the request that it has accepted, without a word.
    """

    def store_anyway(self: Any, *args: Any, **kwargs: Any) -> Any:
        stack_id = store(self, *args, **kwargs)
        if (stack_id is None and self.status == self.IN_PROGRESS
                and kwargs.get('exp_trvsl')):
            now = records.stack(self.id)
            if now and (now.status, now.raw_template_id) == (
                    self.FAILED, self.prev_raw_template_id):
                return store(self, *args, **{
                    **kwargs, 'exp_trvsl': now.current_traversal})
        return stack_id

    return store_anyway


def _keeps_finished_threads(group: Any) -> bool:
    for _ in range(2):
        group.add_thread(lambda: None)
        group.wait()
    return len(group.threads) > 1


def _forgetting_finished_threads(add_thread: _Function) -> _Function:
    """Count only live threads against the limit. Every event starts one."""

    def add(self: Any, *args: Any, **kwargs: Any) -> Any:
        with self._lock:
            self.threads = [t for t in self.threads if t.is_alive()]
        return add_thread(self, *args, **kwargs)

    return add


def _in_turns(parse: _Function) -> _Function:
    """Let one thread at a time use a parser whose state they all share."""
    turn = threading.RLock()

    def parse_in_turn(*args: Any, **kwargs: Any) -> Any:
        with turn:
            return parse(*args, **kwargs)

    return parse_in_turn
