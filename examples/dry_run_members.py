"""Print each member's name, verdict and reason from a dry run.

Usage: openstack stack update --dry-run --show-nested -f json ... |
           python3 dry_run_members.py GROUP
"""

import json
import sys

# Older clients print each list as a string of JSON.
changes = {verdict: json.loads(listed) if isinstance(listed, str) else listed
           for verdict, listed in json.load(sys.stdin).items()}
rows = [(int(resource['resource_name']), verdict,
         resource['resource_status_reason'])
        for verdict, resources in changes.items()
        for resource in resources
        if resource.get('parent_resource') == sys.argv[1]]
for name, verdict, reason in sorted(rows):
    print(f'{name}  {verdict:9}  {reason}'.rstrip())
