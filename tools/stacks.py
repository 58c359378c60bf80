"""Drive stacks through Heat's REST API, and wait for the outcome."""

from collections.abc import Callable
import time
from typing import Any, Optional, TypeVar
import uuid

from heatclient import exc

ZONED_GROUP = 'OS::Contrib::ZonedResourceGroup'
STOCK_GROUP = 'OS::Heat::ResourceGroup'

POLL_SECONDS = 0.05
TIMEOUT_SECONDS = 300

_Result = TypeVar('_Result')


class UnexpectedOutcome(Exception):
    pass


def wait_until(condition: Callable[[], Optional[_Result]],
               timeout: float = TIMEOUT_SECONDS) -> _Result:
    """Return the first true result of a condition."""
    started = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - started
        if waited > timeout:
            raise TimeoutError(f'Gave up waiting after {timeout} s')
        # Asking often would take the engine's time from a long operation.
        time.sleep(min(max(POLL_SECONDS, waited / 50), 1))
    return result


class Stack:
    """A stack. An action waits for `expect`, unless that is None."""

    def __init__(self, heat: Any, stack_id: str, name: str,
                 timeout: float = TIMEOUT_SECONDS) -> None:
        self.heat = heat
        self.id = stack_id
        self.name = name
        self.path = f'{name}/{stack_id}'
        self.timeout = timeout

    @classmethod
    def create(cls, heat: Any, template: Any, *, name: Optional[str] = None,
               expect: Optional[str] = 'CREATE_COMPLETE',
               timeout: float = TIMEOUT_SECONDS, **fields: Any) -> 'Stack':
        name = name or f'stack-{uuid.uuid4().hex[:8]}'
        created = heat.stacks.create(stack_name=name, template=template,
                                     **fields)
        stack = cls(heat, created['stack']['id'], name, timeout)
        stack.wait(expect)
        return stack

    def update(self, template: Any, *,
               expect: Optional[str] = 'UPDATE_COMPLETE', **fields: Any,
               ) -> str:
        self.heat.stacks.update(self.path, template=template, **fields)
        return self.wait(expect)

    def dry_run(self, template: Any, **fields: Any) -> dict[str, list[Any]]:
        changes: dict[str, list[Any]] = self.heat.stacks.preview_update(
            self.path, template=template, show_nested=True, **fields,
        )['resource_changes']
        return changes

    def delete(self) -> None:
        self.heat.stacks.delete(self.path)
        self.wait_for_action('DELETE')

    def wait_for_action(self, action: str) -> None:
        """Wait for an action that Heat begins only after it has answered."""
        wait_until(lambda: self.show().action == action, self.timeout)
        self.wait(f'{action}_COMPLETE')

    def wait(self, expect: Optional[str]) -> str:
        """Wait for the current action to end, and return Heat's reason."""
        if expect is None:
            return ''

        def ended() -> Any:
            shown = self.show()
            rolls_back = (expect.startswith('ROLLBACK') and shown.stack_status
                          in ('CREATE_FAILED', 'UPDATE_FAILED'))
            return shown.status != 'IN_PROGRESS' and not rolls_back and shown

        shown = wait_until(ended, self.timeout)
        if shown.stack_status != expect:
            raise UnexpectedOutcome(
                f'{shown.stack_status}: {shown.stack_status_reason}')
        return str(shown.stack_status_reason)

    def show(self) -> Any:
        return self.heat.stacks.get(self.path, resolve_outputs=False)

    def outputs(self) -> dict[str, Any]:
        outputs = self.heat.stacks.get(self.path).outputs
        for output in outputs:
            if 'output_error' in output:
                raise UnexpectedOutcome(output['output_error'])
        return {o['output_key']: o['output_value'] for o in outputs}

    def resources(self) -> dict[str, Any]:
        listed = self.heat.resources.list(self.path)
        return {resource.resource_name: resource for resource in listed}

    def nested(self, *path: str) -> 'Stack':
        """Return the stack inside a resource, inside another, and so on."""
        stack = self
        for name in path:
            shown = self.heat.stacks.get(
                stack.resources()[name].physical_resource_id,
                resolve_outputs=False)
            stack = Stack(self.heat, shown.id, shown.stack_name, self.timeout)
        return stack

    def events(self, resource_name: str) -> list[str]:
        try:
            events = self.heat.events.list(self.path, resource_name,
                                           sort_dir='asc')
        except exc.HTTPNotFound:
            return []
        return [event.resource_status_reason for event in events]

    def mark_unhealthy(self, resource_name: str) -> None:
        self.heat.resources.mark_unhealthy(self.path, resource_name, True,
                                           'marked by its owner')

    def signal(self, resource_name: str) -> None:
        self.heat.resources.signal(self.path, resource_name)
