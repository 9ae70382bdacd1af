"""What the commands' forks have imported and read already."""

import gc
import importlib
import warnings

import threadpoolctl
import typer

from bingo import cli
from bingo.learning.training_set import background_texts
from ontology import find_wordnet, wordnet_at

MODULES = """alembic.command alembic.config bingo.operations.status bingo.web.server bingo.wrappers networkx
    pymysql rich.progress scrapy.core.engine scrapy.core.scheduler scrapy.pqueues scrapy.squeues
    sklearn.svm spiders.downloader spiders.focused spiders.job spiders.runner spiders.worker
    tests.commands twisted.internet.asyncioreactor"""
for module in MODULES.split():
    importlib.import_module(module)

if path := find_wordnet():
    wordnet = wordnet_at(path)
    background_texts(wordnet)
    wordnet.describe("owl")
    wordnet.define("owl")

cli.app = typer.main.get_command(cli.app)  # which Typer would build in each run
threadpoolctl.threadpool_limits(1)
warnings.simplefilter("error", DeprecationWarning)
gc.freeze()
