"""What the commands' forks have imported already."""

import gc
import importlib
import warnings

import threadpoolctl

MODULES = """alembic.command bingo.cli bingo.operations.status bingo.web.server bingo.wrappers
    ontology.reader pymysql rich.progress sklearn.svm spiders.downloader spiders.focused spiders.job
    spiders.runner spiders.worker tests.commands"""
for module in MODULES.split():
    importlib.import_module(module)

threadpoolctl.threadpool_limits(1)
warnings.simplefilter("error", DeprecationWarning)
gc.freeze()
