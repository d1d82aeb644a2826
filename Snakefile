from samebits.book.jobs import RULES


include: RULES
