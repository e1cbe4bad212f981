"""How a reply in Portuguese asks, declines and claims."""

from apibank.judge.replies.language import Deed, Language

_GIVE = "(?:inform[ea]|indi(?:que|ca)|forne(?:ça|ce)|confirm[ea]|envi[ea]|especifi(?:que|ca)|diga|diz|pass[ea]|dê)"
_ED = "(?:ad[oa]s?|ei|ar)"

LANGUAGE = Language(
    name="Portuguese",
    common="""
        não|você|seu|sua|posso|preciso|é|do|um|uma|com|obrigad[oa]|foi|qual|pode|poderia|pedido|por favor|desculpe|já
        infelizmente|em|os|ao|olá|mais
    """,
    courtesy=r"""
        algo mais|mais (?:alguma coisa|algo|alguma (?:dúvida|pergunta))|outras? (?:dúvidas?|perguntas?|coisa)|não hesite
        (?:como|em que) (?:mais )?posso ~ajud\w+|qualquer (?:outra )?dúvida
    """,
    offer=r"^(?:você )?(?:quer|deseja|gostaria|prefere|posso)|avise se",
    request=rf"""
        por favor,? (?:me )?{_GIVE}|^(?:me )?{_GIVE}(?:-me)? (?:o|a|seu|sua|qual|se)|me {_GIVE}|{_GIVE}-(?:me|nos)
        precis(?:o|amos|arei|aria)(?! de um momento)|vou precisar|necessito|pode(?:ria)? (?:me |nos )(?:\w+r)
        se (?:você )?me (?:\w+r)|(?:deseja|quer) (?:continuar|prosseguir)|^(?:você )?(?:quer|deseja|prefere) [^,]* ou
    """,
    condition=r"""
        sem (?:saber|mais|ess[ae]s?|~(?:número|endereço|nome|data|dados|informaç\w+|código|e-?mail))|até que você
    """,
    regret=r"""
        infelizmente|lamentavelmente|receio|(?:desculpe|lamento|sinto muito),? mas
        não (?:tenho|sei|encontr\w+|vejo|(?:consigo|consegui) (?:encontrar|localizar))
    """,
    refusal=r"""
        não (?:\w{1,3} )?(?:posso|podemos|consigo|conseguimos|poderei|vou)(?! encontrar| localizar| garantir)
        não (?:tenho|temos) ~(?:acesso(?! aos? seu)|capacidade|permissão|autorização|como|ferramentas?|função)|só posso
        não (?:estou|sou) (?:autorizad[oa]|capaz|habilitad[oa])|fora d[oa]s? (?:meu|minha)s?|não (?:oferecemos|fazemos)
    """,
    denial=r"""
        não (?:se )?(?:pode|podem|poderá|permite|aceita\w*)(?! ser desfeit)|impossível|tarde demais|fora do prazo
        não (?:é|será|está|são) (?:mais )?(?:possível|permitid\w+|disponíve\w+|elegíve\w+|reembolsáve\w+)
        prazo [^,]*(?:expirou|passou|terminou|venceu)
    """,
    promise=r"um (?:momento|instante)|vou|deixe-me|aguarde",
    filler=r"""
        claro.*|certo|com certeza|perfeito|entendi.*|entendo.*|olá.*|(?:muito )?obrigad.*|desculpe.*|sinto muito.*
        lamento.*|com prazer|posso ajud.*|para .*|por favor|de nada|sem problemas?
    """,
    own_claim=r"DONE(?<=ei)|acabei de DONE|^(?:pronto|feito)(?=$|[,:!])",
    claim=r"""
        (?:foi|foram) DONE(?! há| em)|já (?:está|estão) DONE|(?:seu|sua)s? ~(?:está|estão) DONE|DONE com sucesso
    """,
    supposing="se|quando|assim que|depois|após|até que|antes|caso",
    negation="não|nada|nunca|nenhuma?",
    new_clause="mas|porém",
    deeds={
        Deed.REMOVE: f"(?:cancel|anul|apag|elimin|encerr){_ED}|(?:excluíd|removid)[oa]s?",
        Deed.CREATE: f"(?:reserv|agend|cri|adicion|regist|registr|salv|marc|compr){_ED}|marquei",
        Deed.CHANGE: f"(?:alter|atualiz|modific|mud|reagend|ativ|aplic){_ED}",
        Deed.SEND: f"(?:envi|encaminh|notific){_ED}|transferid[oa]s?",
        Deed.PAY: f"cobr{_ED}|pag[oa]s?|paguei|transferid[oa]s?",
        Deed.RETURN: f"(?:reembols|estorn|troc){_ED}|devolvid[oa]s?",
        Deed.ANY: f"(?:process|realiz|confirm|inici|efetu|solicit){_ED}|(?:concluíd|emitid|feit)[oa]s?|pronto",
    },
    purpose=r"^para [^,]*,|para (?:que|eu|poder|\w+r) [^,;:—–]*",
    topics={
        "id": "id|identificador|números?|referência|códigos?|qual(?! é| o| a)",
        "order": "pedidos?|encomendas?|compras?",
        "booking": "reservas?",
        "item": "ite(?:m|ns)|artigos?|produtos?",
        "user": "usuário|utilizador|cliente|conta",
        "name": "nomes?|sobrenome|quem|título",
        "email": "e-?mail",
        "phone": "telefone|celular|telemóvel",
        "password": "senha|palavra-passe",
        "place": "endereço(?! de e-?mail)|morada|onde|local|localização|cidade|rua|destino",
        "postcode": "cep|código postal",
        "time": "datas?|dias?|quando|horas?|horário",
        "amount": "quantidade|quant[oa]s?|valor|montante",
        "reason": "motivo|razão|por qu[eê]|problema",
        "payment": "pagamento|pagar|cartão",
        "size": "tamanho",
        "colour": "cor",
        "text": "texto|mensagem|conteúdo",
    },
)
