"""Function words of English and Russian, in lower case."""

STOP_WORDS = frozenset(
    """a about above after again against all also although am among an and any are as at be because
    been before being below between both but by can could did do does during each either few for
    from further had has have having he her here his how however i if in into is it its may might
    more most much must my neither no non nor not of off on once one only onto or other our out over
    own per same she should since so some such than that the their them then there these they this
    those through thus to too under until up upon us versus very via vs was we were what when where
    whereas whether which while who whom whose why will with within without would yet you your
    а без бы был была были было быть в во все вы да для до его ее если же за и из или их к как ко ли
    между мы на над не него ни но о об он она они оно от по под после при с со так также то у через
    что это""".split()
)
