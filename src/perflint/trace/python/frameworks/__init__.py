"""Library mechanisms that need code: each module registers the names that it stands for."""

import importlib
import re

# Each module, and the packages for whose names it stands.
PACKAGES = {
    "stdlib.builtin_functions": "builtins",
    "stdlib.numbers": "builtins",
    "stdlib.reflection": "builtins",
    "stdlib.iterators": "builtins",
    "stdlib.paths": "builtins",
    "stdlib.system": "builtins",
    "stdlib.forks": "builtins",
    "stdlib.signatures": "inspect typing",
    "stdlib.command_lines": "builtins",
    "stdlib.module_loading": "builtins",
    "stdlib.functional": "builtins",
    "stdlib.processes": "multiprocessing threading _thread torch asyncio",
    "stdlib.locks": "multiprocessing threading filelock fasteners portalocker fcntl torch asyncio",
    "stdlib.token_queues": "multiprocessing queue",
    "stdlib.thread_locals": "threading",
    "stdlib.subprocesses": "subprocess shlex asyncio",
    "parallel.joblib_backends": "joblib",
    "parallel.litserve_workers": "litserve",
    "parallel.ray_tasks": "ray",
    "parallel.ray_tune": "ray",
    "parallel.ray_libraries": "ray",
    "parallel.thread_limits": "threadpoolctl",
    "parallel.dask_schedulers": "dask distributed",
    "parallel.submitit_jobs": "submitit",
    "clouds.modal_apps": "modal",
    "clouds.sagemaker_jobs": "sagemaker",
    "parallel.emcee_samplers": "emcee",
    "parallel.spark_sessions": "pyspark",
    "parallel.web_apps": "celery fastapi flask starlette uvicorn",
    "data.dgl_graphs": "dgl",
    "data.pyg_graphs": "torch_geometric",
    "data.tf_datasets": "tensorflow",
    "data.array_stores": "h5py zarr",
    "data.duckdb_queries": "duckdb",
    "data.numpy_splits": "numpy",
    "data.record_readers": "jsonlines Bio",
    "data.arrow_files": "pyarrow",
    "data.xarray_files": "xarray",
    "training.torch_state": "torch transformers accelerate",
    "training.torch_launch": "torch",
    "training.composer_trainer": "composer",
    "training.launcher_calls": "torch deepspeed",
    "training.jax_programs": "jax",
    "training.lightning_trainer": "lightning",
    "training.numba_kernels": "numba",
    "training.ignite_engines": "ignite",
    "training.yolo_models": "ultralytics",
    "training.estimators": "sklearn",
    "config.attribute_dicts": "addict attrdict box bunch detectron2 dotmap easydict fvcore "
    "ml_collections munch yacs",
    "config.dotenv_calls": "dotenv",
    "config.dynaconf_settings": "dynaconf",
    "config.gin_bindings": "gin",
    "config.hydra_apps": "hydra nemo",
    "config.ini_parsers": "configparser",
    "config.loaders": "json oyaml ruamel ruamel_yaml toml tomli tomlkit tomllib yaml",
    "config.mmengine_configs": "mmcv mmengine",
    "config.mmengine_runner": "fvcore mmcv mmengine",
    "config.omegaconf_calls": "omegaconf",
    "config.pydantic_models": "pydantic pydantic_settings",
    "config.record_classes": "attr attrs chex collections dataclasses flax pydantic typing "
    "typing_extensions",
    "config.sacred_experiments": "sacred",
    "config.variable_readers": "decouple environs",
    "config.wandb_config": "wandb",
    "options.argparse_flags": "argparse",
    "flags.absl_flags": "absl tensorflow ml_collections",
    "flags.click_commands": "click rich_click typer",
    "flags.detectron_flags": "detectron2",
    "flags.lightning_cli": "lightning pytorch_lightning",
    "flags.nested_parser": "jsonargparse",
    "flags.option_parser": "optparse",
    "flags.signature_parsers": "argh cyclopts defopt tap",
    "flags.typed_parsers": "cattrs configargparse dacite dcargs draccus fire jsonargparse "
    "pyrallis simple_parsing transformers trl tyro",
    "flags.usage_text": "docopt getopt",
}
_MODAL_FUNCTION = re.compile(r"^@\w+\.(function|cls|local_entrypoint)\(", re.MULTILINE)
_loaded: set[str] = set()


def is_hosted_app(text: str) -> bool:
    """Whether a service runs a file's functions, though its top level calls none."""
    return ("modal" in text or "@app.function(" in text) and bool(_MODAL_FUNCTION.search(text))


def load_frameworks(package: str) -> None:
    """Import the modules for a package. They load on first use, which keeps start-up short."""
    if package not in _loaded:
        _loaded.add(package)
        for module, packages in PACKAGES.items():
            if package in packages.split():
                importlib.import_module(f"{__name__}.{module}")
