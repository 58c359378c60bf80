"""Begin a traversal of the nested stack that holds only some of its members.

Heat brings a stack to a new template by walking a graph with two nodes for
each resource: one that updates it, and one that then deletes any record left
with another template's ID. Here Heat's own code builds that graph, but for a
stack that shows it only the members of one step. The rest are in no node, so
nothing updates or deletes them, whatever template their records name. Every
later traversal builds its graph afresh.
"""

from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple, Optional

from heat.common.context import RequestContext
from heat.engine import dependencies, resource, stack, sync_point, template
from heat.objects import resource as db
from oslo_config import cfg


class Scope(NamedTuple):
    """The part of the nested stack that a traversal works on."""

    # The members that are created or updated.
    names: Collection[str]
    # Their records, and those of the members that are deleted.
    record_ids: Collection[int]


class _ThisThread:
    """Stands in for Heat's thread manager, so that the graph is built now."""

    def start(self, stack_id: str, work: Callable[..., None], *args: Any,
              **kwargs: Any) -> None:
        work(*args, **kwargs)


class _Unstarted(dependencies.Dependencies):
    """A graph that gives Heat nothing to start, and so no time to sleep."""

    def leaves(self) -> Iterable[stack.ConvergenceNode]:
        return ()


class _PartialStack(stack.Stack):
    """A stack that shows Heat only what is in scope."""

    scope: Scope
    # Heat gives up without a word if the stack has changed since it was read.
    is_ready = False

    @property
    def resources(self) -> dict[str, resource.Resource]:
        if self._resources is None:
            self._resources: Optional[dict[str, resource.Resource]] = {
                name: resource.Resource(
                    name, self.defn.resource_definition(name), self)
                for name in self.scope.names}
        return self._resources

    def db_resource_get(self, name: str) -> None:
        # Heat finds each member's record among the active ones instead.
        return None

    def db_active_resources_get(self) -> dict[int, db.Resource]:
        return {record_id: db.Resource.get_obj(self.context, record_id)
                for record_id in self.scope.record_ids}

    @property
    def convergence_dependencies(self) -> _Unstarted:
        return _Unstarted(super().convergence_dependencies.graph().edges())

    @property
    def dependencies(self) -> Any:
        # The search for implicit ones is quadratic, and members have none.
        return self._explicit_dependencies()

    def mark_complete(self) -> None:
        """Note that Heat has made the graph, and found nothing to start."""
        self.is_ready = True


class Traversal:
    """A traversal that is stored, and whose members wait to be started."""

    def __init__(self, nested: _PartialStack) -> None:
        self._nested = nested
        self.id: str = nested.current_traversal
        self.template_id: int = nested.t.id

    def first_nodes(self) -> list[stack.ConvergenceNode]:
        """Return the nodes that wait for no other, the updates first."""
        graph = super(_PartialStack, self._nested).convergence_dependencies
        return sorted(graph.leaves(),
                      key=lambda node: (not node.is_update, str(node.rsrc_id)))

    def start(self, node: stack.ConvergenceNode) -> None:
        """Hand a node to any engine, as Heat would."""
        # Newer releases have further fields, such as the kind of node.
        extra = dict(list(node._asdict().items())[2:])
        self._nested.worker_client.check_resource(
            self._nested.context, node.rsrc_id, self.id,
            sync_point.serialize_input_data({}), node.is_update, None,
            self._nested.converge, **extra)

    def complete(self) -> None:
        """End a traversal that has no node, and so no engine to end it."""
        stack.Stack.mark_complete(self._nested)

    def fail(self, reason: str) -> None:
        self._nested.mark_failed(reason)


def begin(context: RequestContext, nested_id: str, expected_traversal: str,
          action: str, members: Optional[template.Template], scope: Scope,
          timeout_mins: Optional[int] = None, converge: bool = False,
          ) -> Optional[Traversal]:
    """Store a traversal, or return None if the stack has moved on.

    A delete has no members.
    """
    # As over RPC, a context of its own, which has cached no rows.
    nested = _PartialStack.load(
        RequestContext.from_dict(context.to_dict()), nested_id,
        check_refresh_cred=True,
        use_stored_context=cfg.CONF.reauthentication_auth_method == 'trusts')
    if nested.current_traversal != expected_traversal:
        return None
    nested.scope = scope
    nested.thread_group_mgr = _ThisThread()
    nested.converge = converge
    nested.timeout_mins = timeout_mins or nested.timeout_mins
    # Heat would delete the previous template, which members may still use.
    nested.t.id = nested.prev_raw_template_id = None
    nested.converge_stack(
        members if members is not None
        else template.Template.create_empty_template(from_template=nested.t),
        action)
    return Traversal(nested) if nested.is_ready else None
