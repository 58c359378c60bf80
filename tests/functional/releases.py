"""What the tests of revisions share: a member file, and who has which."""

import json

from tests.functional import base


def release(user_data, **server_properties):
    """Return the files of a member whose server new user_data replaces."""
    return base.node_files(user_data=user_data, **server_properties)


class ReleaseTest(base.SandboxTest):

    def running(self):
        """Return each server's user_data, as in '0:old 1:new'."""
        return ' '.join(f'{name}:{server.properties["user_data"]}'
                        for name, server in sorted(self.servers().items()))

    def assertRuns(self, expected):
        self.assertEqual(expected, self.running())

    def ledger(self):
        return [(thing, self.cloud.updates(thing.id))
                for kind in ('server', 'volume')
                for thing in self.cloud.history(self.stack.id, kind)]

    def assertChangesNobody(self, template, **fields):
        def traces():
            members = self.stack.nested('group')
            return self.ledger(), {name: members.events(name)
                                   for name in members.resources()}

        before = traces()
        self.update(template, **fields)
        self.assertEqual(before, traces())

    def foreseen(self, template, **fields):
        """Return the reason of each member that a dry run would touch."""
        nested_id = self.stack.nested('group').id
        changes = self.stack.dry_run(template, **fields)
        return {change['resource_name']: change['resource_status_reason']
                for verdict, listed in changes.items()
                for change in listed if verdict != 'unchanged'
                and nested_id in json.dumps(change['stack_identity'])}
