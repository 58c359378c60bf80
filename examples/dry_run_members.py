"""Print each member's name, verdict and reason from a dry run.

For a member that is a template, add what would be replaced or deleted in it.

Usage: openstack stack update --dry-run --show-nested -f json ... |
           python3 dry_run_members.py GROUP
"""

import collections
import json
import re
import sys

group = sys.argv[1]
# Older clients print each list as a string of JSON.
changes = [(verdict, resource)
           for verdict, listed in json.load(sys.stdin).items()
           for resource in (json.loads(listed) if isinstance(listed, str)
                            else listed)]

# Heat names a nested stack after the resources above it, and adds a random
# part to each name unless the stack is only a draft.
member_in = re.compile(rf'-{re.escape(group)}(?:-\w{{12}})?-(\d+)(?:-|$)')
losses = collections.defaultdict(list)
for verdict, resource in changes:
    found = member_in.search(resource['stack_name'])
    if found and verdict in ('replaced', 'deleted'):
        losses[found[1]].append(f'{resource["resource_name"]} is {verdict}')

members = [(resource['resource_name'], verdict,
            resource['resource_status_reason'])
           for verdict, resource in changes
           if resource.get('parent_resource') == group]
for name, verdict, reason in sorted(members, key=lambda m: (len(m[0]), m)):
    inside = sorted(losses[name]) if verdict == 'updated' else []
    print(f'{name}  {verdict:9}  {"; ".join([reason, *inside])}'.rstrip())
