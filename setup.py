"""What pyproject.toml cannot say: models/ ships inside the package. `scrapyd-deploy` also builds its egg from here."""

from setuptools import find_namespace_packages, setup

setup(
    packages=[*find_namespace_packages(include=["focuscrawl*"], exclude=["*.__pycache__"]), "focuscrawl.models"],
    package_dir={"focuscrawl": "focuscrawl", "focuscrawl.models": "models"},
    zip_safe=True,
)
