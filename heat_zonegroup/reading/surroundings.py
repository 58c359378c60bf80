"""The files and environment around a member, and the part that it reaches."""

from collections.abc import Collection, Iterator, Mapping
import fnmatch
import functools
import hashlib
import json
import posixpath
import re
from typing import Any, NamedTuple, Optional

from heat.common import exception, template_format
from heat.engine import environment, stack, template, template_files
from heat.engine.resources import stack_resource, template_resource
from oslo_utils import encodeutils

from ..internals import base, drafts, nested_template
from ..planning import model

# These apply to the member's own record, as soon as the nested stack has them.
_GUARDS = 'hooks', 'restricted_actions'
# Types that pick other types in ways that cannot be followed.
_OPAQUE_TYPES = 'ResourceChain', 'RemoteStack'
_MEMBER_KEYS = 'resource_def', 'resource'
# With no slash, since a URL holds "::" too if its host is an IPv6 address.
_TYPE_NAME = re.compile(r'(?=.*::)[^/\n]+')


class _Reach(NamedTuple):
    """A digest of all that something reaches, and of each part on its own."""

    digest: str
    parts: Mapping[str, str] = model.EMPTY
    is_stack: bool = False


class Surroundings(model.Surroundings):
    """The files and environment of one nested template.

    A revision holds the digest of each file in place of its URL. Any text
    that names a file or a type is taken to reach it, since a template can
    pass such a name down as a parameter.
    """

    def __init__(self, files: Any, env: Mapping[str, Any],
                 may_fetch: bool = False) -> None:
        self.files = template_files.TemplateFiles(files)
        self._env = env
        self._registry = env.get('resource_registry', {})
        self._may_fetch = may_fetch
        self._reached: dict[tuple[Any, ...], _Reach] = {}

    @functools.cached_property
    def env(self) -> environment.Environment:
        return environment.Environment(self._env)

    def revision(self, name: object, definition: model.Definition,
                 ) -> model.Revision:
        properties = definition.get('properties') or {}
        scoped = dict(self._entries_for(str(name)))
        reach = self._of_type(definition['type'], frozenset(properties),
                              str(name) if scoped else None)
        content = {**definition, 'type': reach.digest}
        parts = dict(reach.parts)
        if reach.is_stack:
            content['properties'] = self._resolve(properties, parts)
            if scoped:
                parts['resource_registry'] = _digest(
                    self._resolve(scoped, parts))
            if sinks := self._env.get('event_sinks'):
                parts['event_sinks'] = _digest(sinks)
            if _has_computed_name(properties):
                parts.update(self._everything)
            content['type'] = _digest([reach.digest, sorted(parts.values())])
        return model.Revision(content, parts)

    def class_of(self, type_name: str) -> Any:
        info = self._info(type_name)
        return info and info.get_class_to_instantiate()

    def default_of(self, type_name: str, key: str) -> Any:
        """Return the default of a parameter, if the type is a template."""
        info = self._info(type_name)
        if not (isinstance(info, environment.TemplateResourceInfo)
                and info.value in self.files):
            return None
        parameters = template.Template(template_format.parse(
            self.files[info.value])).param_schemata(self.env.param_defaults)
        return parameters[key].default if key in parameters else None

    def holds_stacks(self, type_name: str) -> bool:
        return self._of_type(type_name).is_stack

    def mentions(self, word: str, definition: model.Definition) -> bool:
        """Return whether a word is in a member, or may be in its files."""
        return word in json.dumps(definition) or (
            self.holds_stacks(definition['type'])
            and any(word in str(self.files[url]) for url in self.files))

    def around(self, members: template.Template,
               others: Mapping[str, 'Surroundings']) -> template.Template:
        """Return a nested template with these files and this environment.

        Heat must be able to load even the members that it leaves alone, so
        the types in others are added as their own surroundings define them.
        """
        files = template_files.TemplateFiles(self.files)
        env = environment.Environment(self._env)
        for name, other in others.items():
            info = other._info(name)
            if info is None:
                continue
            is_template = isinstance(info, environment.TemplateResourceInfo)
            if self._info(name) is None:
                env.load({'resource_registry': {
                    name: info.value if is_template else info.name}})
            if (is_template and info.value not in files
                    and info.value in other.files):
                files[info.value] = other.files[info.value]
        return template.Template(members.t, files=files, env=env)

    def _entries_for(self, name: str) -> Iterator[tuple[str, Any]]:
        """Yield the registry's entries for one member and what is in it."""
        for pattern, entries in self._registry.get('resources', {}).items():
            if fnmatch.fnmatchcase(name, pattern):
                yield from (item for item in entries.items()
                            if item[0] not in _GUARDS)

    def _info(self, type_name: str, resource_name: Optional[str] = None,
              ) -> Optional[environment.ResourceInfo]:
        try:
            return self.env.get_resource_info(type_name, resource_name)
        except exception.EntityNotFound:
            return None

    def _of_type(self, type_name: str, given: Collection[str] = (),
                 resource_name: Optional[str] = None) -> _Reach:
        key = type_name, given, resource_name
        if key not in self._reached:
            # A template may include itself, behind a condition.
            self._reached[key] = _Reach('itself')
            info = self._info(type_name, resource_name)
            if isinstance(info, environment.TemplateResourceInfo):
                reach = self._of_template(info, given)
            elif info is None:
                reach = _Reach(type_name)
            else:
                kind = info.get_class_to_instantiate()
                is_opaque = kind.__name__ in _OPAQUE_TYPES
                reach = _Reach(
                    info.name, self._everything if is_opaque else {},
                    is_opaque or issubclass(kind,
                                            stack_resource.StackResource))
            self._reached[key] = reach
        return self._reached[key]

    def _of_template(self, info: environment.TemplateResourceInfo,
                     given: Collection[str]) -> _Reach:
        """Follow a template, whose parameters in given take no default."""
        url = info.value
        try:
            if url not in self.files and self._may_fetch:
                self._fetch(info)
            body = template_format.parse(self.files.get(url, ''))
        except (exception.NotFound, ValueError):
            # Heat reports it, if a member turns out to need it.
            return _Reach(_digest(self.files.get(url, url)), is_stack=True)

        parts: dict[str, str] = {}
        defaults = self._env.get('parameter_defaults', {})
        declared = body.get('parameters') or body.get('Parameters') or ()
        for key in defaults.keys() & declared:
            if key not in given:
                parts[f'parameter_defaults.{key}'] = _digest(
                    [key, self._resolve(defaults[key], parts)])
        if _has_computed_name(body):
            parts.update(self._everything)
        whole = _digest(self._resolve(body, parts))
        _add_file(parts, url, _digest(self._without_urls(body)))
        return _Reach(whole, parts, is_stack=True)

    def _fetch(self, info: environment.TemplateResourceInfo) -> None:
        """Keep a template that Heat would fetch, to compare it next time."""
        schemes = template_resource.REMOTE_SCHEMES
        if not info.user_resource:
            schemes += template_resource.LOCAL_SCHEMES
        self.files[info.value] = encodeutils.safe_decode(
            template_resource.TemplateResource.get_template_file(info.value,
                                                                 schemes))

    def _resolve(self, value: Any, parts: dict[str, str], key: Any = None,
                 ) -> Any:
        """Replace each name of a file or a type by a digest, noting parts."""
        if isinstance(value, Mapping):
            return {str(k): self._resolve(child, parts, k)
                    for k, child in value.items()}
        if isinstance(value, list):
            return [self._resolve(child, parts) for child in value]
        if not isinstance(value, str):
            return value
        if value in self.files and (key == 'get_file'
                                    or not self.holds_stacks(value)):
            digest = _digest(self.files[value])
            _add_file(parts, value, digest)
            return digest
        if (key in ('type', 'Type') or value in self.files
                or (value in self._registry and value != 'resources')
                or _TYPE_NAME.fullmatch(value)):
            reach = self._of_type(value)
            parts.update(reach.parts)
            return reach.digest
        return value

    def _without_urls(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {str(key): self._without_urls(child)
                    for key, child in value.items()}
        if isinstance(value, list):
            return list(map(self._without_urls, value))
        is_url = isinstance(value, str) and value in self.files
        return None if is_url else value

    @functools.cached_property
    def _everything(self) -> dict[str, str]:
        """The parts of what may reach any file and any entry."""
        registry = {name: value for name, value in self._registry.items()
                    if name not in (value, 'resources')}
        parts = {'the environment': _digest(
            [registry, self._env.get('parameter_defaults')])}
        for url in self.files:
            _add_file(parts, url, _digest(self.files[url]))
        return parts


def requested(group: base.GroupBase) -> Surroundings:
    """Return the surroundings that a request gives a group's members."""
    child = group.child_definition(nested_template.build({}), {}).t
    return Surroundings(child.files, child.env.env_as_dict(), may_fetch=True)


def of(planned: model.Surroundings) -> Surroundings:
    """Return, with its real type, what planning was given and hands back."""
    assert isinstance(planned, Surroundings)
    return planned


def draft(group: base.GroupBase, around: model.Surroundings,
          definitions: model.Definitions,
          others: Mapping[int, model.Surroundings] = model.EMPTY,
          ) -> stack.Stack:
    """Parse some members, of which others names those built elsewhere."""
    return drafts.parse(group, of(around).around(
        group.with_outputs(nested_template.build(definitions)),
        {definitions[name]['type']: of(own) for name, own in others.items()}))


def _add_file(parts: dict[str, str], url: str, digest: str) -> None:
    # Events show the label, and a query can hold a signature.
    label = posixpath.basename(url.partition('?')[0])
    while parts.get(label, digest) != digest:
        label += ' '
    parts[label] = digest


def _has_computed_name(value: Any) -> bool:
    """Return whether a function works out a member type or a file's name."""
    if isinstance(value, list):
        return any(map(_has_computed_name, value))
    if not isinstance(value, Mapping):
        return False
    types = (value[key].get('type') for key in _MEMBER_KEYS
             if isinstance(value.get(key), Mapping))
    return any(isinstance(found, Mapping) and 'get_param' not in found
               for found in (*types, value.get('get_file'))
               ) or _has_computed_name(list(value.values()))


def _digest(value: Any) -> str:
    return hashlib.sha256(
        json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()
