from samebits.book.jobs import RULES


include: RULES


use rule site as all with:
    default_target: True
