"""Reading a single call's answer before the portal has a wrapper. The one induced for it is not kept."""

import asyncio
from contextlib import suppress

from bingo.portals.html.induction import WrapperInducer
from bingo.portals.html.samples import Samples
from bingo.portals.html.session import ResultPage
from bingo.portals.source import PortalDownError
from portal_wrapping.results import claimed_total
from portal_wrapping.wrappers import Record, WrapperError


async def first_records(page: ResultPage, samples: Samples, inducer: WrapperInducer) -> list[Record]:
    """A single record cannot be told from the page around it, so then a longer list shows the layout."""

    def read(*others: str) -> list[Record]:
        return inducer.induced([*others, page.html]).apply(page.html)

    if claimed_total(page.html, samples.empty_page, 1) != 1:
        with suppress(WrapperError):
            if len(found := await asyncio.to_thread(read)) > 1:
                return found
    try:
        longer = await samples.fetch_control(None, 0)
    except PortalDownError:
        return await asyncio.to_thread(read)
    return await asyncio.to_thread(read, longer.html)
