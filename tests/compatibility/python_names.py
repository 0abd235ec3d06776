"""The Python API's names, as a set of promises that a later version can only add to."""

import dataclasses
import inspect

import hilo


def python_names():
    promises = set()
    for name in hilo.__all__:
        it = getattr(hilo, name)
        promises.add(name)
        if name in ("open", "Message", "HiloError"):
            promises.update(_parameters(name, it))
        if dataclasses.is_dataclass(it):
            promises.update(f"{name}.{field.name}" for field in dataclasses.fields(it))
        if inspect.isclass(it):
            for member, value in inspect.getmembers(it, lambda it: inspect.isfunction(it) or isinstance(it, property)):
                if not member.startswith("_") or member in ("__enter__", "__exit__"):
                    promises.add(f"{name}.{member}")
                    promises.update(_parameters(f"{name}.{member}", value) if callable(value) else ())
    return sorted(promises)


def _parameters(name, function):
    parameters = inspect.signature(function).parameters.values()
    yield f"{name} needs {[it.name for it in parameters if it.default is it.empty]}"
    for place, parameter in enumerate(parameters):
        yield f"{name}({parameter.name}=)"
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{name}({parameter.name} at {place})"
