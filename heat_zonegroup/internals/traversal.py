"""Spare unchanged members the second that Heat waits after starting each.

Heat starts an update by triggering the resources that depend on nothing, one
a second. Here the nested update is started by Heat's own code, but in this
process and on a stack that holds the unchanged members back from that loop.
They get the same trigger from a second thread, a few at a time. The template
and the dependency graph are as the stock group would have made them.
"""

import collections
from collections.abc import Callable, Iterable
import functools
import importlib
import re
import threading
import time
from typing import Any

from heat.common import context as heat_context
from heat.common import exception
from heat.engine import dependencies, stack, sync_point, template
from heat.engine.resources import stack_resource
from heat.rpc import api as rpc_api
from heat.rpc import client as rpc_client
from oslo_config import cfg
from oslo_db import exception as db_exception
from oslo_log import log as logging

LOG = logging.getLogger(__name__)

HEAT_PACE_SECONDS = 1.0
POLL_SECONDS = 0.05
# Checking a plain member never waits, so more at once would only contend.
PLAIN_MEMBERS_AT_ONCE = 4

_NUMBER = re.compile(r'\d+')

Node = Any


@functools.cache
def _slots() -> threading.Semaphore:
    """Return the early starts that all groups in this process share.

    A template member holds a worker thread while the resources in it wait
    for others, so an engine hangs if such members fill its pool.
    """
    return threading.Semaphore(cfg.CONF.executor_thread_pool_size // 4)


@functools.cache
def _engine() -> Any:
    """Return an engine that is never started, to validate updates with."""
    return _service().EngineService(cfg.CONF.host, rpc_api.ENGINE_TOPIC)


def _service() -> Any:
    # Only heat-engine is set up to import it, yet others load plugins too.
    return importlib.import_module('heat.engine.service')


def new_thread_manager() -> Any:
    manager = _service().ThreadGroupManager()
    # Up to Heat 24, each one starts a timer that would tick for ever.
    manager.stop_timers(None)
    return manager


class EngineClient(rpc_client.EngineClient):
    """Heat's engine client, but for how it starts a nested update."""

    def __init__(self, thread_group_mgr: Any) -> None:
        super().__init__()
        # A signal has no manager, as it runs outside any stack operation.
        self._threads = thread_group_mgr or new_thread_manager()

    def _update_stack(self, ctxt: Any, stack_identity: dict[str, str],
                      args: dict[str, Any], template_id: int,
                      **unused: None) -> None:
        # As over RPC, the update gets a context of its own.
        context = heat_context.RequestContext.from_dict(ctxt.to_dict())
        nested = _Stack.load(
            context, stack_identity['stack_id'], check_refresh_cred=True,
            use_stored_context=(
                cfg.CONF.reauthentication_auth_method == 'trusts'))
        if (not nested.convergence or args[rpc_api.PARAM_CONVERGE]
                or cfg.CONF.observe_on_update
                or nested.action in (nested.SUSPEND, nested.DELETE)):
            super()._update_stack(ctxt, stack_identity, args=args,
                                  template_id=template_id, **unused)
            return

        _engine().resource_enforcer.enforce_stack(nested,
                                                  is_registered_policy=True)
        new_template, _, updated = _engine()._prepare_stack_updates(
            context, nested, None, None, None, None, None, args, template_id)
        nested.thread_group_mgr = self._threads
        nested.converge_stack(template=new_template, new_stack=updated)


class _Graph(dependencies.Dependencies):
    """A graph whose leaves pass through a filter on their way to Heat."""

    def __init__(self, graph: dependencies.Dependencies,
                 keep: Callable[[Iterable[Node]], list[Node]]) -> None:
        super().__init__(graph.graph().edges())
        self._keep = keep

    def leaves(self) -> list[Node]:
        return self._keep(super().leaves())


class _Stack(stack.Stack):

    @property
    def convergence_dependencies(self) -> dependencies.Dependencies:
        return _Graph(super().convergence_dependencies, self._hold_back)

    def _hold_back(self, leaves: Iterable[Node]) -> list[Node]:
        """Take over the unchanged members, and return the rest for Heat."""
        unchanged = self._unchanged_records()
        early: list[Node] = []
        paced: list[Node] = []
        for leaf in leaves:
            is_early = leaf.is_update and leaf.rsrc_id in unchanged
            (early if is_early else paced).append(leaf)
        if early and not paced:
            # Given no leaf at all, Heat would declare the update complete.
            paced.append(early.pop())
        if early:
            LOG.info('Stack %s: starting %d unchanged members early',
                     self.id, len(early))
            self.thread_group_mgr.start(
                self.id, self._start_early, [leaf.rsrc_id for leaf in early],
                len(paced), any(unchanged.values()))
        return paced

    def _unchanged_records(self) -> dict[int, bool]:
        """Return the unchanged members, and whether each holds a stack."""
        load = functools.cache(functools.partial(template.Template.load,
                                                 self.context))
        new = load(self.t.id)

        @functools.cache
        def same_surroundings(old_id: int) -> bool:
            old = load(old_id)
            return bool(old.env.env_as_dict() == new.env.env_as_dict()
                        and old.files == new.files)

        unchanged = {}
        for record in (self.ext_rsrcs_db or {}).values():
            member = self.resources.get(record.name)
            if (member is None or record.status != self.COMPLETE
                    or record.action == member.INIT or record.replaced_by):
                continue
            old = load(record.current_template_id)
            if (old.t['resources'].get(record.name)
                    != new.t['resources'][record.name]):
                continue
            has_stack = isinstance(member, stack_resource.StackResource)
            if same_surroundings(record.current_template_id) or (
                    not has_stack and type(member) is
                    old.env.get_class_to_instantiate(member.type(),
                                                     record.name)):
                unchanged[record.id] = has_stack
        return unchanged

    def _start_early(self, record_ids: list[int], paced: int,
                     have_stacks: bool) -> None:
        """Trigger each member when a slot is free, or when Heat would have."""
        waiting = collections.deque(record_ids)
        holding: set[int] = set()
        due = time.monotonic() + paced * HEAT_PACE_SECONDS
        try:
            while waiting or (holding and not self.has_timed_out()):
                while waiting:
                    if ((have_stacks or len(holding) < PLAIN_MEMBERS_AT_ONCE)
                            and _slots().acquire(blocking=False)):
                        holding.add(waiting[0])
                    elif time.monotonic() < due:
                        break
                    due += HEAT_PACE_SECONDS
                    self._trigger(waiting.popleft())
                time.sleep(POLL_SECONDS)
                for record_id in holding & self._finished():
                    holding.remove(record_id)
                    _slots().release()
        except exception.EntityNotFound:
            # Heat drops the sync point when the update ends, however it ends.
            pass
        except Exception as error:
            self.mark_failed(f'Could not start the members: {error}')
            raise
        finally:
            for _ in holding:
                _slots().release()

    def _trigger(self, record_id: int) -> None:
        self.worker_client.check_resource(
            self.context, record_id, self.current_traversal,
            sync_point.serialize_input_data({}), True, None, self.converge)

    def _finished(self) -> set[int]:
        try:
            point = sync_point.get(self.context, self.id,
                                   self.current_traversal, True)
        except db_exception.DBError as error:
            # The poll only frees slots, and the next one can do that.
            LOG.warning('Stack %s: could not poll its members: %r',
                        self.id, error)
            return set()
        # Each key is a node's tuple as text, its record's ID first. Heat's
        # own decoder compiles every key, which is too slow to poll with.
        return {int(_NUMBER.findall(key)[0])
                for key in point.input_data.get('input_data') or ()}
