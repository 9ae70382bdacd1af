"""Erasing the records of a portal that is rejected."""

from functools import partial

from bingo.errors import InputError
from bingo.portals import registry
from bingo.project import Project
from bingo.store.content import erasure
from bingo.store.portals import portal_records
from bingo.store.portals.portals import Portal, PortalState
from bingo.store.sql.statements import chunks

_BATCH = 500


def remove_records(project: Project, portal: Portal) -> int:
    """With its queries and sample pages. Returns how many there were."""
    if registry.state(project, registry.named(project, portal.name)) is not PortalState.REJECTED:
        raise InputError(f'Reject "{portal.name}" first, or the next harvest brings its records back.')
    transact = project.store.retry_transaction
    with project.lock():
        ids = transact(lambda db: portal_records.ids(db, portal.id))
        transact(lambda db: erasure.forget_portal(db, portal.id))
        for chunk in chunks(ids, _BATCH):
            transact(partial(erasure.erase, ids=chunk))
        registry.mark(project, portal, field_types=None)
        erasure.scrub(project.store)
    return len(ids)
