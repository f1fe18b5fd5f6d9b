"""The front end that the pipeline's private modules share."""

import json
import os
from typing import Any, Callable

from ansible.module_utils.basic import AnsibleModule

from .errors import JetforgeError
from .redaction import redact


def serve(answer: Callable[..., Any]) -> None:
    """Call `answer` with the request's fields. Check mode is the action plugin's business."""
    module = AnsibleModule({"request": {"type": "str", "required": True, "no_log": True}}, supports_check_mode=True)
    # The build user and the login user must be able to read what root writes.
    os.umask(0o022)
    try:
        module.exit_json(answer=answer(**json.loads(module.params["request"])))
    except (JetforgeError, OSError) as error:
        module.fail_json(msg=redact(str(error)))
