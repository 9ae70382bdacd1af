"""What the commands' forks have imported already."""

import gc
import importlib
import warnings

import threadpoolctl

for module in """alembic.command bingo.cli spiders.runner bingo.operations.status bingo.wrappers ontology.reader pymysql
    rich.progress scrapy.core.downloader.handlers.http11 spiders.worker
    sklearn.svm spiders.errand spiders.focused tests.commands""".split():
    importlib.import_module(module)

threadpoolctl.threadpool_limits(1)
warnings.simplefilter("error", DeprecationWarning)
gc.freeze()
