import pytest

from focuscrawl.parsing.wording import read_wording


@pytest.mark.parametrize(
    ("typed", "parts", "excluded"),
    [
        ("birds, not birds of prey", ["birds"], ["birds of prey"]),
        ("computer hardware but not laptops", ["computer hardware"], ["laptops"]),
        ("Gardening, EXCEPT for houseplants or bonsai.", ["Gardening"], ["houseplants", "bonsai"]),
        ('marketing -SEO -"paid search"', ["marketing"], ["SEO", "paid search"]),
        ("jaguar (not the car)", ["jaguar"], ["the car"]),
        ("insects, reptiles, and fish, but not about sharks", ["insects", "reptiles", "fish"], ["sharks"]),
        ("Vögel und Fische, aber nicht Haie", ["Vögel", "Fische"], ["Haie"]),
        ("птицы, кроме хищных", ["птицы"], ["хищных"]),
        ("网络，不包括安全", ["网络"], ["安全"]),
        ("I’m looking for articles about wood firing.", ["wood firing"], []),
        ("I want to learn about bees", ["bees"], []),
        ("pages on how kilns work", ["kilns"], []),
        ("information retrieval", ["information retrieval"], []),
        ("e-mail - a history", ["e-mail - a history"], []),
        ("not-for-profit law", ["not-for-profit law"], []),
        ("why penguins do not fly", ["why penguins do not fly"], []),
        ("exception handling at -40 degrees", ["exception handling at -40 degrees"], []),
        ("C++ and .NET", ["C++", ".NET"], []),
        ("-birds", ["-birds"], []),
        ("birds not birds of prey", ["birds"], ["birds of prey"]),
        ("birds NOT poultry", ["birds"], ["poultry"]),
        ("cycling not running", ["cycling"], ["running"]),
        ("birds - not owls", ["birds"], ["owls"]),
        ("Birds. No owls, please.", ["Birds"], ["owls"]),
        ("birds, but nothing about owls", ["birds"], ["owls"]),
        ("birds, not including owls", ["birds"], ["owls"]),
        ("birds (but not owls) and bees", ["birds", "bees"], ["owls"]),
        ("Please find me pages about birds. I don't want owls.", ["birds"], ["owls"]),
        ("I want birds but I am not interested in owls", ["birds"], ["owls"]),
        ("printing -3D -'offset presses'", ["printing"], ["3D", "offset presses"]),
        ("Vögel, aber keine Eulen", ["Vögel"], ["Eulen"]),
        ("鸟类，除了猛禽", ["鸟类"], ["猛禽"]),
        ('"rock and roll" and/or jazz', ["rock and roll", "jazz"], []),
        ('"try except" in Python', ["try except in Python"], []),
        ("Can you find pages about volcanoes?", ["volcanoes"], []),
        ("I'm researching volcanoes for a school project", ["volcanoes"], []),
        ("Tell me about rivers, but not the Nile", ["rivers"], ["the Nile"]),
        ("I'd like to learn more about rivers", ["rivers"], []),
        ("Hi, could you collect everything there is about Roman roads? Thanks!", ["Roman roads"], []),
        ("We are writing a short report on rivers", ["rivers"], []),
        ("My thesis is on coral reefs", ["coral reefs"], []),
        ("What is quantum computing?", ["quantum computing"], []),
        ("what causes earthquakes and how are they measured", ["what causes earthquakes"], []),
        ("I want to build a house on a slope", ["build a house on a slope"], []),
        ("I am interested in research methods", ["research methods"], []),
        ("I'm looking for films about war", ["films about war"], []),
        ("laptops for a school project", ["laptops for a school project"], []),
        ("search for extraterrestrial life", ["search for extraterrestrial life"], []),
        ("how to work from home", ["how to work from home"], []),
        ("All About Eve", ["All About Eve"], []),
        ("birds, not only owls but also ducks", ["birds", "owls", "ducks"], []),
        ("Greek and Roman mythology", ["Greek mythology", "Roman mythology"], []),
        ("birds, not African or Asian species", ["birds"], ["African species", "Asian species"]),
        ("history of France and Spain", ["history of France", "history of Spain"], []),
        ("music and classical dance", ["music", "classical dance"], []),
        ("Debian and digital forensics", ["Debian", "digital forensics"], []),
        ("Game of Thrones and Star Wars", ["Game of Thrones", "Star Wars"], []),
        ("git commit -m", ["git commit -m"], []),
        ("printer not working", ["printer not working"], []),
        ("Page Not Found errors", ["Page Not Found errors"], []),
        ("SQL NOT NULL constraints", ["SQL NOT NULL constraints"], []),
        ("doctors without borders", ["doctors without borders"], []),
    ],
)
def test_a_topic_is_taken_apart(typed, parts, excluded):
    wording = read_wording(typed)
    assert (wording.parts, list(wording.excluded)) == (parts, excluded)


def test_the_reading_is_put_into_words():
    assert str(read_wording("cats and dogs -wolves")) == "pages about 'cats' or 'dogs', but not about 'wolves'"
