"""Real choice surveys, read from the folder of outside data."""

from marketlit import conjoint, datasets


def _read(folder, name, respondent, task, choice, attributes, **options):
    return conjoint.read(
        folder / "conjoint" / name,
        respondent=respondent,
        task=task,
        choice=choice,
        attributes=attributes.split(),
        **options,
    )


def camera(folder):
    columns = "canon sony nikon panasonic pixels zoom video swivel wifi price"
    return _read(folder, "camera.csv", "respondent", "task", "chosen", columns)


def cars(folder):
    columns = (
        "hev phev10 phev20 phev40 bev75 bev100 bev150 phevFastcharge bevFastcharge "
        "price opCost accelTime american japanese chinese skorean"
    )
    return _read(folder, "cars_us.csv", "id", "obsnum", "choice", columns)


def sportscar(folder):
    roles = "resp_id", "ques", "choice", "seat trans convert price"
    return _read(folder, "sportscar.csv", *roles, categorical=["seat"])


def immigration(folder):
    columns = (
        "Education Gender CountryOfOrigin ReasonForApplication Job JobExperience "
        "JobPlans PriorEntry LanguageSkills"
    )
    roles = "CaseID", "contest_no", "ChosenImmigrant", columns
    return _read(folder, "immigration.csv", *roles)


def brands(folder):
    return conjoint.read_wide(
        folder / "conjoint" / "brands_wide.csv",
        respondent="id",
        choice="choice",
        alternatives=["yoplait", "dannon", "hiland", "weight"],
        attributes=["price", "feat"],
        constants="brand",
    )


def cruise(folder):
    return conjoint.read_cho(folder / "conjoint" / "cruise.cho")


def _sawtooth(folder, name, **options):
    parts = (folder / "conjoint" / f"{name}_{x}.csv" for x in ("design", "responses"))
    return conjoint.read_sawtooth(*parts, **options)


def solar(folder):
    return _sawtooth(folder, "solar")


def chocolate(folder):
    tasks, choices = (
        [f"{stem}{n}" for n in range(1, 7)] for stem in ("task", "choice")
    )
    return _sawtooth(folder, "chocolate", respondent="id", tasks=tasks, choices=choices)


def community(folder):
    path = folder / "conjoint" / "community_qualtrics.csv"
    return conjoint.read_qualtrics(path, choices=[f"Q4.{n}" for n in range(2, 10)])


def electricity(folder):
    return datasets.electricity()
