targets:
  Topic: {words: [tugodiq, morifoq, nufoluq, nivoduq, sonitoq, dapozeq]}
attributes:
  valence:
    positive: [befazoq, valunaq, sedafuq, govetiq]
    negative: [bivasiq, ramevaq, benokaq, fikaroq]
