"""Stand in for a second engine, which answers three times and then dies."""

from heat.common import service_utils

_answers = iter([True] * 3)
_engine_alive = service_utils.engine_alive


def _with_dying_engine(context, engine_id):
    if engine_id == 'dying':
        return next(_answers, False)
    return _engine_alive(context, engine_id)


service_utils.engine_alive = _with_dying_engine
