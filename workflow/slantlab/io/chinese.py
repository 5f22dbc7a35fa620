"""jieba's tokenizer, which both studies use for Chinese."""

from typing import Any


def chinese_tokenizer() -> Any:
    import jieba  # slow to import

    # Built directly, since jieba's own start-up caches in a temp folder that users share.
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer
